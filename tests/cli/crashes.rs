//! Processes that die, pause, or crowd one store.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use crate::lab::{Lab, wait_until};

pub const SEARCH: &str =
    "select pairs --learner knn --search backward --on cv --min-gain 1 --threads 1";
const TRACE: &str = "SELECT json_group_array(json_array(step, round, action, feature, score, gain, accepted)) FROM steps WHERE run_id =";

#[test]
fn a_search_killed_at_fifty_seeded_moments_resumes_to_the_unbroken_digest() {
    let lab = Lab::with_pairs();
    let search = format!(
        "{SEARCH} --pool gen_agree,num_agree,cand_ord,clause_dist,cand_fun,cand_tfa,file_deepord_dist,coll,sibl,cand_gen"
    );
    let (digest, steps) = (lab.digest(&search), lab.count("steps"));
    let trace: String = lab.value(&format!("{TRACE} 1"));
    let (mut random, mut caught) = (ChaCha8Rng::seed_from_u64(50), 0);
    for run in 2..52 {
        let (step, delay) = (random.next_u64() % steps as u64, random.next_u64() % 3000);
        let mut victim = lab.spawn(&search);
        let watcher = lab.sqlite();
        let reached = format!(
            "SELECT 1 FROM runs WHERE id = {run} AND (SELECT count(*) FROM steps WHERE run_id = id) >= {step}"
        );
        wait_until("the step is stored", || {
            watcher.prepare(&reached).unwrap().exists([]).unwrap()
        });
        std::thread::sleep(std::time::Duration::from_micros(delay));
        victim.kill().unwrap();
        victim.wait().unwrap();
        assert_eq!(lab.value::<String>("PRAGMA integrity_check"), "ok");
        caught += usize::from(lab.json(&format!("show {run}"))["status"] == "interrupted");
        assert_eq!(lab.digest(&format!("resume {run}")), digest);
        assert_eq!(lab.value::<String>(&format!("{TRACE} {run}")), trace);
    }
    assert!(caught > 0);
    lab.ok("doctor");
}

#[test]
fn resume_trusts_stored_steps_and_finished_children() {
    let lab = Lab::with_pairs();
    lab.run("select pairs --search greedy --cp 0.01,0.02");
    let undo = "UPDATE runs SET status = 'interrupted', digest = NULL WHERE id IN (1, 3); UPDATE runs SET seconds = 99 WHERE id = 2;
                DELETE FROM steps WHERE run_id = 3 AND step > 5; UPDATE steps SET score = -1 WHERE run_id = 3 AND step = 2";
    lab.sqlite().execute_batch(undo).unwrap();
    assert_eq!(lab.json("resume 1")["status"], "done");
    assert_eq!(
        lab.value::<f64>("SELECT score FROM steps WHERE run_id = 3 AND step = 2"),
        -1.0
    );
    assert_eq!(
        (
            lab.value::<f64>("SELECT seconds FROM runs WHERE id = 2"),
            lab.count("runs")
        ),
        (99.0, 3)
    );
    assert!(lab.fails("reproduce 3").contains("step 2"));
}

#[cfg(unix)]
#[test]
fn a_killed_run_is_interrupted_and_a_paused_one_is_not() {
    let lab = Lab::with_pairs();
    let endless = format!("{SEARCH} --folds 200 --repeats 50");
    let signal = |name: &str, process: u32| {
        assert!(
            lab.program("sh")
                .args(["-c", &format!("kill -{name} {process}")])
                .status()
                .unwrap()
                .success()
        )
    };
    let mut killed = lab.spawn(&endless);
    wait_until("the first run starts", || lab.count("runs") == 1);
    let mut paused = lab.spawn(&endless);
    wait_until("the second run starts", || lab.count("runs") == 2);
    // Holding the write lock, so that neither is caught in the middle of a commit.
    let guard = lab.sqlite();
    guard.execute_batch("BEGIN IMMEDIATE").unwrap();
    signal("STOP", paused.id());
    killed.kill().unwrap();
    killed.wait().unwrap();
    drop(guard);
    lab.ok("runs");
    let statuses: Vec<String> = lab.column("SELECT status FROM runs ORDER BY id");
    let refusals = [lab.fails("resume 2"), lab.fails("delete 2")];
    signal("CONT", paused.id());
    signal("TERM", paused.id());
    assert_eq!(paused.wait().unwrap().code(), Some(1));
    assert_eq!(statuses, ["interrupted", "running"]);
    assert!(
        refusals
            .iter()
            .all(|refusal| refusal.contains("still running"))
    );
    assert_eq!(lab.count("runs WHERE status = 'interrupted'"), 2);
}

#[test]
fn thirty_two_processes_create_one_store_beside_a_reader() {
    let lab = Lab::new();
    lab.write(
        "t.csv",
        format!("x,y,class\n{}", "0,a,no\n1,b,yes\n0,b,no\n".repeat(20)),
    );
    lab.write("job", "import t t.csv\nselect t --search greedy\n");
    let mut writers: Vec<_> = (0..32).map(|_| lab.spawn("source job")).collect();
    while writers
        .iter_mut()
        .any(|writer| writer.try_wait().unwrap().is_none())
    {
        lab.ok("sql 'SELECT count(*) FROM steps'");
    }
    for output in writers
        .into_iter()
        .map(|writer| writer.wait_with_output().unwrap())
    {
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
    }
    assert_eq!(
        (
            lab.count("runs WHERE status = 'done'"),
            lab.count("datasets")
        ),
        (32, 1)
    );
}
