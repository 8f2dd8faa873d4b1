-- What takes the space: contents by compressed size, and the largest tables by rows.
-- :top (20)
WITH uses(hash, what) AS (
    SELECT hash, kind || ' ' || name || CASE WHEN current THEN '' ELSE ' (old version)' END FROM versions
    UNION ALL SELECT hash, name FROM artifacts
    UNION ALL SELECT hash, 'models' FROM saved_models
    UNION ALL SELECT hash, 'files that runs read' FROM run_data WHERE hash NOT IN (SELECT hash FROM versions)
), first_uses AS (
    SELECT hash, min(what) AS what FROM uses GROUP BY hash
)
SELECT ifnull(what, 'unused (see compact)') AS what, count(*) AS items,
       sum(length(bytes) + (SELECT ifnull(sum(length(c.bytes)), 0) FROM blob_chunks c WHERE c.hash = blobs.hash)) AS bytes
FROM blobs LEFT JOIN first_uses USING (hash) GROUP BY 1
UNION ALL SELECT 'rows of steps', count(*), NULL FROM steps
UNION ALL SELECT 'rows of replicates', count(*), NULL FROM replicates
UNION ALL SELECT 'rows of tree_nodes', count(*), NULL FROM tree_nodes
UNION ALL SELECT 'rows of doc_metrics', count(*), NULL FROM doc_metrics
ORDER BY bytes DESC, items DESC
LIMIT ifnull(:top, 20);
