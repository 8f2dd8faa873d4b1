-- Where the time went.
-- :dataset (all), :top (20)
SELECT id AS run, kind, dataset, seconds, (SELECT count(*) FROM steps WHERE run_id = id) AS steps
FROM (
    SELECT * FROM runs WHERE :dataset IS NULL OR dataset = CAST(:dataset AS TEXT)
    ORDER BY seconds DESC LIMIT ifnull(:top, 20)
)
ORDER BY seconds DESC;
