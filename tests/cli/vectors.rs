//! Word vectors and plain text, with a tiny random encoder.

#[path = "../support/tiny_encoder.rs"]
pub mod tiny_encoder;

use self::tiny_encoder::{Tensor, write_tensors};
use crate::lab::{Draws, Lab};

const SPLITS: [&str; 3] = ["train.conllu", "dev.conllu", "test.conllu"];
/// The networks are slow in a build without optimisation, so they learn from three documents.
const QUICK: &str = "--trees 30 --train-fraction 0.2";

/// Each document's id and words.
fn documents(lab: &Lab, files: &[&str]) -> Vec<(String, Vec<String>)> {
    let mut documents: Vec<(String, Vec<String>)> = Vec::new();
    for line in String::from_iter(files.iter().map(|file| lab.read(file))).lines() {
        let fields = Vec::from_iter(line.split('\t'));
        if let Some(id) = line.strip_prefix("# newdoc id = ") {
            documents.push((id.to_string(), Vec::new()));
        } else if fields[0].parse::<usize>().is_ok() {
            documents.last_mut().unwrap().1.push(fields[1].to_string());
        }
    }
    documents
}

/// Vectors that are drawn for each word's spelling.
fn tensors(lab: &Lab, files: &[&str], dimensions: usize) -> Vec<Tensor> {
    let vector = |word: &String| {
        let hash = blake3::hash(word.as_bytes());
        let mut draws = Draws::new(u64::from_le_bytes(*hash.as_bytes().first_chunk().unwrap()));
        (0..dimensions).map(move |_| draws.below(1000) as f32)
    };
    let tensor = |(id, words): (String, Vec<String>)| {
        (
            id,
            vec![words.len(), dimensions],
            words.iter().flat_map(vector).collect(),
        )
    };
    documents(lab, files).into_iter().map(tensor).collect()
}

fn with_imported() -> Lab {
    let lab = Lab::with_corpus();
    write_tensors(&lab.path("mine.safetensors"), &tensors(&lab, &SPLITS, 24));
    lab.ok("import-vectors mine mine.safetensors --corpus demo");
    lab
}

#[test]
fn a_run_on_vectors_has_one_digest_on_any_threads_and_instructions() {
    let (lab, line) = (
        with_imported(),
        format!("resolve demo --vectors mine {QUICK}"),
    );
    let digest = lab.digest(&format!("{line} --threads 1"));
    assert!(lab.metric(1, "test", "conll_f") > 0.5);
    let plain = lab
        .command(&format!("{line} --threads 3"))
        .env("COREFLAB_SIMD", "scalar")
        .output();
    assert!(plain.unwrap().status.success());
    assert_eq!(
        lab.value::<String>("SELECT digest FROM runs WHERE id = 2"),
        digest
    );
    assert!(lab.ok("errors 1").contains("conll"));
    assert!(lab.ok("doctor").contains("ok"));
}

#[test]
fn leaving_the_group_out_gives_the_resolver_without_vectors() {
    let lab = with_imported();
    let without = lab.run(&format!(
        "resolve demo --vectors mine --without vectors {QUICK}"
    ));
    let plain = lab.run(&format!("resolve demo {QUICK}"));
    let chains = |run| {
        lab.ok(&format!(
            "sql 'SELECT entity, first, last FROM chains WHERE run_id = {run}' --format csv"
        ))
    };
    assert_eq!(chains(without), chains(plain));
}

#[test]
fn extracted_pairs_gain_the_columns_that_features_lists() {
    let lab = with_imported();
    lab.ok("subset demo --as few --where \"document LIKE '%1' OR document LIKE '%2'\"");
    for set in ["pronoun", "rich"] {
        lab.ok(&format!(
            "extract few --features {set} --vectors mine --as {set}"
        ));
        let listed = lab.json(&format!("features {set} --vectors"));
        let stored = lab.count(&format!("columns WHERE dataset = '{set}'"));
        assert_eq!(listed.as_array().unwrap().len() as i64, stored);
        let cosine = format!("columns WHERE dataset = '{set}' AND name = 'head_word_cosine'");
        assert_eq!(lab.count(&cosine), 1);
    }
}

#[test]
fn a_bundle_without_data_lacks_the_vectors_until_they_are_imported_again() {
    let lab = with_imported();
    lab.ok(&format!("resolve demo --vectors mine {QUICK}"));
    lab.ok("bundle 1 --out bare.db --without-data");
    lab.ok(
        "--db bare.db import-corpus demo --train train.conllu --dev dev.conllu --test test.conllu",
    );
    let output = lab
        .command("--db bare.db reproduce --all")
        .output()
        .unwrap();
    assert!(!output.status.success());
    assert!(
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat())
            .contains("import-vectors")
    );
    lab.ok("--db bare.db import-vectors mine mine.safetensors --corpus demo");
    assert!(lab.ok("--db bare.db reproduce --all").contains("identical"));
}

#[test]
fn new_documents_need_imported_vectors_of_the_same_kind() {
    let lab = with_imported();
    lab.ok(&format!("resolve demo --vectors mine {QUICK}"));
    lab.write(
        "new.conllu",
        lab.read("test.conllu").replace("boat", "raft"),
    );
    assert!(lab.fails("apply 1 new.conllu").contains("--vectors FILE"));
    write_tensors(
        &lab.path("short.safetensors"),
        &tensors(&lab, &["new.conllu"], 8),
    );
    assert!(
        lab.fails("apply 1 new.conllu --vectors short.safetensors")
            .contains("has 8 dimensions")
    );
    write_tensors(
        &lab.path("new.safetensors"),
        &tensors(&lab, &["new.conllu"], 24),
    );
    let run = lab.run("apply 1 new.conllu --vectors new.safetensors");
    assert!(lab.metric(run, "test", "conll_f") > 0.5);
}

#[test]
fn a_wrong_file_of_vectors_is_refused_with_its_cause() {
    let lab = Lab::with_corpus();
    let refusal = |edit: fn(&mut Vec<Tensor>)| {
        let mut all = tensors(&lab, &SPLITS, 4);
        edit(&mut all);
        write_tensors(&lab.path("bad.safetensors"), &all);
        lab.fails("import-vectors bad bad.safetensors --corpus demo")
            .replace('\n', " ")
    };
    assert!(refusal(|all| drop(all.pop())).contains("a tensor for each document"));
    assert!(refusal(|all| all[0].2[5] = f32::NAN).contains("row 2"));
    let add_row: fn(&mut Vec<Tensor>) = |all| {
        all[0].1[0] += 1;
        all[0].2.extend([0.0; 4]);
    };
    assert!(refusal(add_row).contains("one row for each word"));
    assert!(
        lab.fails("import-vectors bad train.conllu --corpus demo")
            .contains("safetensors file")
    );
    assert_eq!(lab.count("vectors"), 0);
    assert!(
        lab.misused("resolve demo --mentions spans")
            .contains("embed")
    );
}

#[cfg(feature = "encoder")]
mod plain_text {
    use serde_json::Value;

    use super::*;

    /// It is worded like the demo corpus, since a random encoder knows nothing else.
    const STORY: &str = "Žofie said <b>.\n\nOtto Willow found a boat in the library. Otto lost his boat. \
        He thanked Vera Larch. The painter said that she wanted the boat. He showed the boat to her.\n";

    fn write_encoder(lab: &Lab, folder: &str, seed: u64) {
        let documents = documents(lab, &SPLITS);
        let words = documents
            .iter()
            .flat_map(|(_, words)| words)
            .map(String::as_str);
        tiny_encoder::write(&lab.path(folder), "roberta", &Vec::from_iter(words), seed);
    }

    fn chains(line: &Value) -> Vec<Vec<String>> {
        let letters = Vec::from_iter(line["text"].as_str().unwrap().chars());
        let places: Vec<Vec<[usize; 2]>> =
            serde_json::from_value(line["char_clusters"].clone()).unwrap();
        let words = |[start, end]: [usize; 2]| String::from_iter(&letters[start..end]);
        places
            .into_iter()
            .map(|chain| chain.into_iter().map(words).collect())
            .collect()
    }

    /// Which pronouns are replaced is up to the model. The rest of the file stays as it was saved.
    fn check_named_text(lab: &Lab) {
        let report = lab.ok("apply 1 story.txt --out named.txt");
        assert!(report.contains("of its 5 third-person"), "{report}");
        let named = lab.read("named.txt");
        assert!(
            named.starts_with("Žofie said <b>.\n\nOtto Willow found"),
            "{named}"
        );
        let utf16 = |text: &str| {
            let saved = format!("\u{feff}{}", text.replace('\n', "\r\n"));
            Vec::from_iter(saved.encode_utf16().flat_map(u16::to_le_bytes))
        };
        std::fs::create_dir(lab.path("texts")).unwrap();
        lab.write("texts/wide.txt", utf16(STORY));
        lab.ok("apply 1 texts --out named.txt");
        assert_eq!(std::fs::read(lab.path("named.txt")).unwrap(), utf16(&named));

        for line in ["story.txt --out story.txt", "texts --out texts/wide.txt"] {
            assert!(lab.fails(&format!("apply 1 {line}")).contains("input"));
        }
        lab.write("texts/more.txt", STORY);
        assert!(
            lab.misused("apply 1 texts --out named.txt")
                .contains("one text")
        );
    }

    #[test]
    fn a_paragraph_goes_in_and_chains_come_out() {
        let lab = Lab::with_corpus();
        write_encoder(&lab, "tiny", 1);
        lab.ok("embed demo --model tiny --layers 1 --as tiny");
        assert_eq!(lab.count("encoder_parts"), 0);
        lab.ok("resolve demo --vectors tiny --mentions spans --hide lemmas,pos,feats,syntax,speakers --trees 50");
        assert!(lab.metric(1, "test", "conll_f") > 0.5);

        lab.write("story.txt", STORY);
        lab.ok("apply 1 story.txt --out story.jsonl");
        let line: Value = serde_json::from_str(&lab.read("story.jsonl")).unwrap();
        assert_eq!(
            (&line["doc_key"], &line["text"]),
            (&"story".into(), &STORY.into())
        );
        let mentions = chains(&line).concat();
        assert!(mentions.iter().any(|words| words == "the boat"), "{line}");
        assert!(lab.ok("apply 1 story.txt").contains("[the boat]"));
        lab.ok("apply 1 story.txt --out story.html");
        assert!(!lab.read("story.html").contains("said <b>"));
        lab.ok("apply 1 story.txt --out story.conllu");
        let scored = lab.run("score story.conllu story.conllu");
        assert_eq!(lab.metric(scored, "test", "conll_f"), 1.0);
        assert!(lab.ok("reproduce 2").contains("identical"));

        lab.write("novel.txt", STORY.repeat(40));
        let page = lab.ok("apply 1 novel.txt");
        assert!(
            page.lines().count() <= 24 && page.contains("first 2 of"),
            "{page}"
        );

        check_named_text(&lab);

        let scored = lab.run("score story.jsonl story.jsonl");
        assert_eq!(lab.metric(scored, "test", "conll_f"), 1.0);
        lab.ok("apply 1 story.txt --out story.csv");
        let rows = lab.read("story.csv");
        assert!(rows.starts_with("document,entity,name,start,end,text\n"));
        assert_eq!(rows.lines().count(), 1 + mentions.len());
        let (entity, place) = (&line["entities"][0], &line["char_clusters"][0][0]);
        let name = entity["name"].as_str().unwrap();
        let row = format!(
            "story,{},{name},{},{},{}\n",
            entity["entity"],
            place[0],
            place[1],
            chains(&line)[0][0]
        );
        assert!(rows.contains(&row), "{rows}");
        let listed = lab
            .json("sql 'SELECT entity, name, count FROM entities WHERE run_id = 2 LIMIT 1'")
            .to_string();
        assert!(listed.contains(name), "{listed}");

        lab.ok("export 1 --out m.model");
        let other = Lab::new();
        std::fs::copy(lab.path("m.model"), other.path("m.model")).unwrap();
        other.write("story.txt", STORY);
        let encoder = lab.path("tiny");
        other.ok(&format!(
            "apply m.model story.txt --out story.jsonl --encoder {}",
            encoder.display()
        ));
        assert_eq!(other.read("story.jsonl"), lab.read("story.jsonl"));

        write_encoder(&lab, "other", 2);
        assert!(
            lab.fails("apply 1 story.txt --encoder other")
                .contains("are not those")
        );
        std::fs::rename(lab.path("tiny"), lab.path("moved")).unwrap();
        lab.ok("apply 1 story.txt --encoder moved");
    }

    #[test]
    fn with_no_network_embed_says_what_to_download() {
        let lab = Lab::with_corpus();
        let mut embed = lab.command("embed demo --as base");
        embed
            .env("HF_HUB_OFFLINE", "1")
            .env("HF_HUB_CACHE", lab.path("cache"));
        let message = String::from_utf8(embed.output().unwrap().stderr).unwrap();
        assert!(
            message.contains("huggingface.co/FacebookAI/roberta-base"),
            "{message}"
        );
        assert_eq!(lab.count("vectors"), 0);
    }

    #[test]
    fn a_built_in_resolver_loads_and_lacks_only_its_encoder() {
        let lab = Lab::new();
        lab.write("story.txt", STORY);
        assert!(
            lab.misused("resolve story.txt")
                .contains("apply english story.txt")
        );
        // No file takes a built-in name.
        lab.write("english", "not a model");
        for name in ["english", "Fiction"] {
            let mut apply = lab.command(&format!("apply {name} story.txt"));
            apply
                .env("HF_HUB_OFFLINE", "1")
                .env("HF_HUB_CACHE", lab.path("cache"));
            let message = String::from_utf8(apply.output().unwrap().stderr).unwrap();
            assert!(
                message.contains("huggingface.co/FacebookAI/roberta-base"),
                "{message}"
            );
        }
    }

    #[test]
    fn a_resolver_that_needs_trees_says_how_to_train_for_plain_text() {
        let lab = Lab::with_corpus();
        lab.ok("resolve demo --system soon");
        lab.write("story.txt", STORY);
        assert!(lab.fails("apply 1 story.txt").contains("--mentions spans"));
    }
}
