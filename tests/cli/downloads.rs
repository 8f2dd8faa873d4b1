//! Downloads of an encoder from a mock hub on the loopback interface.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use ring::digest::{SHA1_FOR_LEGACY_USE_ONLY, SHA256, digest};

use crate::lab::{Lab, wait_until};
use crate::vectors::tiny_encoder;

const FILES: [&str; 3] = ["config.json", "tokenizer.json", WEIGHTS];
const WEIGHTS: &str = "model.safetensors";
const COMMIT: &str = "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa";
const NEXT_COMMIT: &str = "bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb";
const REPOSITORY: &str = "hf/hub/models--some--tiny";
const ERROR_PAGE: &[u8] = b"<html>\ntry later\n</html>";

/// A request, and the answer that a sound hub gives to it. A test may change the answer.
struct Exchange {
    request: String,
    status: u16,
    headers: Vec<(&'static str, String)>,
    body: Vec<u8>,
    /// After the body, wait for the client to hang up.
    stalls: bool,
}

impl Exchange {
    fn gets(&self, name: &str) -> bool {
        self.request.starts_with("GET") && self.request.contains(name)
    }
}

struct Hub {
    address: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Hub {
    /// Serves the lab's folder `tiny`.
    fn new(lab: &Lab, edit: impl Fn(&mut Exchange) + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = format!("http://{}", listener.local_addr().unwrap());
        let requests = Arc::new(Mutex::new(Vec::new()));
        let (log, folder, edit) = (requests.clone(), lab.path("tiny"), Arc::new(edit));
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (log, folder, edit) = (log.clone(), folder.clone(), edit.clone());
                std::thread::spawn(move || {
                    let mut exchange = sound_exchange(&stream, folder);
                    log.lock().unwrap().push(exchange.request.clone());
                    edit(&mut exchange);
                    let _ = answer(stream, &exchange);
                });
            }
        });
        Self { address, requests }
    }

    fn count(&self, words: &[&str]) -> usize {
        let requests = self.requests.lock().unwrap();
        let has_all = |request: &&String| words.iter().all(|word| request.contains(word));
        requests.iter().filter(has_all).count()
    }

    fn embed(&self, lab: &Lab, name: &str) -> Command {
        let mut command = lab.command(&format!("embed c --model some/tiny --layers 1 --as {name}"));
        command
            .env_clear()
            .env("HOME", lab.path(""))
            .env("HF_HOME", "~/hf");
        command.env("HF_ENDPOINT", &self.address);
        command.stdout(Stdio::null()).stderr(Stdio::piped());
        command
    }
}

fn hash(name: &str, body: &[u8]) -> String {
    let git_blob = [format!("blob {}\0", body.len()).as_bytes(), body].concat();
    let hash = match name {
        WEIGHTS => digest(&SHA256, body),
        _ => digest(&SHA1_FOR_LEGACY_USE_ONLY, &git_blob),
    };
    hash.as_ref()
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

fn sound_exchange(stream: &TcpStream, folder: PathBuf) -> Exchange {
    let lines = BufReader::new(stream).lines().map_while(Result::ok);
    let request = Vec::from_iter(lines.take_while(|line| !line.is_empty())).join("\n");
    let path = request.split(' ').nth(1).unwrap_or_default();
    let name = path.rsplit('/').next().unwrap();
    let (status, body) =
        std::fs::read(folder.join(name)).map_or((404, Vec::new()), |body| (200, body));
    let headers = vec![
        ("ETag", format!("\"{}\"", hash(name, &body))),
        ("X-Repo-Commit", COMMIT.into()),
        ("Content-Length", body.len().to_string()),
    ];
    Exchange {
        request,
        status,
        headers,
        body,
        stalls: false,
    }
}

fn answer(mut stream: TcpStream, exchange: &Exchange) -> std::io::Result<()> {
    let mut head = format!("HTTP/1.1 {} Mock\r\nConnection: close\r\n", exchange.status);
    head.extend(
        exchange
            .headers
            .iter()
            .map(|(name, value)| format!("{name}: {value}\r\n")),
    );
    stream.write_all((head + "\r\n").as_bytes())?;
    if exchange.gets("") {
        stream.write_all(&exchange.body)?;
    }
    if exchange.stalls {
        stream.read_to_end(&mut Vec::new())?;
    }
    Ok(())
}

fn lab() -> Lab {
    let lab = Lab::new();
    let sentences = [["Ann", "saw", "her", "cat", "."]; 9];
    let document = serde_json::json!({ "doc_key": "d", "sentences": sentences, "clusters": [[[0, 0], [2, 2]]] });
    lab.write("c.jsonl", document.to_string());
    lab.ok("import-corpus c c.jsonl");
    tiny_encoder::write(&lab.path("tiny"), "bert", &["saw", "her", "cat"], 1);
    lab
}

#[track_caller]
fn ends(command: &mut Command, code: i32) -> String {
    let output = command.output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(code), "{message}");
    message
}

fn cached(lab: &Lab, name: &str) -> PathBuf {
    lab.path(&format!("{REPOSITORY}/snapshots/{COMMIT}/{name}"))
}

fn stall(exchange: &mut Exchange) {
    if exchange.gets(WEIGHTS) {
        exchange.body.truncate(10);
        exchange.stalls = true;
    }
}

#[test]
fn a_model_is_fetched_once_from_one_commit_into_the_standard_cache() {
    let lab = lab();
    let hub = Hub::new(&lab, |_| {});
    ends(&mut hub.embed(&lab, "v"), 0);
    assert_eq!(lab.read(&format!("{REPOSITORY}/refs/main")), COMMIT);
    for name in FILES {
        let bytes = std::fs::read(cached(&lab, name)).unwrap();
        assert!(
            lab.path(&format!("{REPOSITORY}/blobs/{}", hash(name, &bytes)))
                .is_file()
        );
    }
    ends(&mut hub.embed(&lab, "w"), 0);
    assert_eq!((hub.count(&["/main/"]), hub.count(&[COMMIT])), (1, 5));
}

#[test]
fn a_faulty_answer_is_never_cached() {
    type Fault = fn(&mut Exchange);
    let page: Fault =
        |exchange| (exchange.headers, exchange.body) = (Vec::new(), ERROR_PAGE.into());
    let faults: [(&str, Fault, &str); 6] = [
        (WEIGHTS, |exchange| exchange.status = 403, "HF_TOKEN"),
        (WEIGHTS, |exchange| exchange.status = 503, "503"),
        (WEIGHTS, |exchange| exchange.body.truncate(10), "broke off"),
        (
            WEIGHTS,
            |exchange| *exchange.body.last_mut().unwrap() ^= 1,
            "another hash",
        ),
        (
            WEIGHTS,
            |exchange| exchange.headers[1].1 = NEXT_COMMIT.into(),
            "another commit",
        ),
        ("tokenizer.json", page, "another length"),
    ];
    std::thread::scope(|scope| {
        for (name, fault, cause) in faults {
            scope.spawn(move || {
                let lab = lab();
                let faulty = Hub::new(&lab, move |exchange| {
                    if exchange.gets(name) {
                        fault(exchange)
                    }
                });
                let message = ends(&mut faulty.embed(&lab, "v"), 1);
                assert!(message.contains(cause), "{message}");
                ends(&mut Hub::new(&lab, |_| {}).embed(&lab, "v"), 0);
            });
        }
    });
}

#[test]
fn a_passing_fault_is_retried() {
    let (lab, has_failed) = (lab(), AtomicBool::new(false));
    let hub = Hub::new(&lab, move |exchange| {
        if exchange.gets(WEIGHTS) && !has_failed.swap(true, Ordering::Relaxed) {
            exchange.status = 429;
        }
    });
    ends(&mut hub.embed(&lab, "v"), 0);
}

#[test]
fn a_mirror_may_omit_every_header_and_refuse_head() {
    let lab = lab();
    let portal = Hub::new(&lab, |exchange| {
        (exchange.headers, exchange.body) = (Vec::new(), ERROR_PAGE.into())
    });
    assert!(ends(&mut portal.embed(&lab, "v"), 1).contains("error page"));
    let hub = Hub::new(&lab, |exchange| {
        exchange.headers.clear();
        if !exchange.gets("") {
            exchange.status = 405;
        }
    });
    ends(&mut hub.embed(&lab, "v"), 0);
    ends(hub.embed(&lab, "w").env("HF_HUB_OFFLINE", "1"), 0);
}

#[test]
fn a_stalled_download_times_out() {
    let lab = lab();
    let mut embed = Hub::new(&lab, stall).embed(&lab, "v");
    assert!(ends(embed.env("HF_HUB_DOWNLOAD_TIMEOUT", "0.5"), 1).contains("timed out"));
    assert!(ends(embed.env("HF_HUB_DOWNLOAD_TIMEOUT", "-1"), 2).contains("seconds"));
}

#[cfg(unix)]
#[test]
fn a_second_job_waits_for_the_first_and_takes_over_after_its_ctrl_c() {
    let lab = lab();
    let (stalled, sound) = (Hub::new(&lab, stall), Hub::new(&lab, |_| {}));
    let first = stalled
        .embed(&lab, "v")
        .env("HF_HUB_DOWNLOAD_TIMEOUT", "1e9")
        .spawn()
        .unwrap();
    wait_until("the weights are asked for", || {
        stalled.count(&["GET", WEIGHTS]) == 1
    });
    let mut second = sound.embed(&lab, "w").spawn().unwrap();
    let mut notices = BufReader::new(second.stderr.take().unwrap()).lines();
    assert!(notices.any(|line| line.unwrap().contains("waiting for another download")));
    ends(
        lab.program("sh")
            .args(["-c", &format!("kill -INT {}", first.id())]),
        0,
    );
    let message = String::from_utf8(first.wait_with_output().unwrap().stderr).unwrap();
    assert!(message.contains("interrupted"), "{message}");
    assert!(second.wait().unwrap().success());
    assert_eq!(sound.count(&["GET"]), 1);
}

#[test]
fn the_token_stays_with_the_endpoint() {
    let lab = lab();
    let storage = Hub::new(&lab, |exchange| {
        exchange.headers[0].1 = "c".repeat(64);
        exchange.headers.remove(1);
    });
    let location = format!("{}/{WEIGHTS}", storage.address);
    let hub = Hub::new(&lab, move |exchange| {
        if exchange.request.contains(WEIGHTS) {
            exchange.headers[0].0 = "X-Linked-Etag";
            exchange.headers[2].0 = "X-Linked-Size";
            exchange.headers.push(("Location", location.clone()));
            (exchange.status, exchange.body) = (302, Vec::new());
        }
    });
    std::fs::create_dir(lab.path("hf")).unwrap();
    lab.write("hf/token", "mock-token\n");
    ends(&mut hub.embed(&lab, "v"), 0);
    assert_eq!(hub.count(&["Bearer mock-token"]), hub.count(&[]));
    assert_eq!(
        (storage.count(&["GET"]), storage.count(&["mock-token"])),
        (1, 0)
    );
}

#[test]
fn a_proxy_serves_its_own_scheme_unless_no_proxy_names_the_host() {
    for (variables, is_used) in [
        (["http_proxy", "UNUSED"], true),
        (["HTTPS_PROXY", "UNUSED"], false),
        (["http_proxy", "NO_PROXY"], false),
    ] {
        let lab = lab();
        let (hub, proxy) = (Hub::new(&lab, |_| {}), Hub::new(&lab, |_| {}));
        let values = [proxy.address.as_str(), "127.0.0.1"];
        ends(
            hub.embed(&lab, "v").envs(variables.into_iter().zip(values)),
            0,
        );
        assert_eq!(
            (proxy.count(&[]) > 0, hub.count(&[]) > 0),
            (is_used, !is_used)
        );
    }
}

#[test]
fn an_error_page_in_the_cache_is_replaced() {
    let lab = lab();
    let hub = Hub::new(&lab, |_| {});
    ends(&mut hub.embed(&lab, "v"), 0);
    for (at, name) in FILES.into_iter().enumerate() {
        std::fs::write(cached(&lab, name), r#"{"error": "try later"}"#).unwrap();
        let message = ends(hub.embed(&lab, "w").env("HF_HUB_OFFLINE", "1"), 1);
        assert!(
            message.contains(&format!("{name}: is damaged")),
            "{message}"
        );
        ends(&mut hub.embed(&lab, &format!("v{at}")), 0);
    }
}

#[test]
fn a_whole_snapshot_serves_offline_after_the_main_ref_has_moved() {
    let lab = lab();
    let hub = Hub::new(&lab, |_| {});
    ends(&mut hub.embed(&lab, "v"), 0);
    lab.write(&format!("{REPOSITORY}/refs/main"), NEXT_COMMIT);
    assert!(ends(hub.embed(&lab, "w").env("HF_HUB_OFFLINE", "1"), 0).contains(COMMIT));
}

#[test]
fn a_bert_with_only_a_vocabulary_is_fetched_and_other_weights_need_converting() {
    let lab = lab();
    let hub = Hub::new(&lab, |_| {});
    std::fs::remove_file(lab.path("tiny/tokenizer.json")).unwrap();
    lab.write("tiny/vocab.txt", "[CLS]\n[PAD]\n[SEP]\n[UNK]\nsaw\ncat\n");
    ends(&mut hub.embed(&lab, "v"), 0);
    ends(hub.embed(&lab, "w").env("HF_HUB_OFFLINE", "1"), 0);
    std::fs::remove_file(lab.path("tiny/model.safetensors")).unwrap();
    assert!(ends(hub.embed(&lab, "x").env("HF_HUB_CACHE", "other"), 1).contains("save_pretrained"));
}
