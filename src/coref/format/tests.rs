use super::*;
use crate::coref::testing::{chains, conll, conllu, damaged, read, try_read};
use crate::coref::{Corpus, Span};
use crate::random::Random;

const FORMATS: [Format; 3] = [Format::Conllu, Format::Conll, Format::Jsonl];

fn fault(content: &str) -> String {
    try_read(content).unwrap_err().to_string()
}

fn expected(spans: &[(&str, u32)]) -> Vec<(String, u32)> {
    spans
        .iter()
        .map(|&(span, entity)| (span.to_string(), entity))
        .collect()
}

/// One unmarked document of a few sentences.
fn blank_document(format: Format, name: usize, random: &mut Random) -> String {
    const FORMS: [&str; 6] = ["cat", "1)", "(", "#", "žluť", "_"];
    let sentences: Vec<Vec<&str>> = (0..1 + random.below(3))
        .map(|_| {
            (0..1 + random.below(8))
                .map(|_| FORMS[random.below(FORMS.len())])
                .collect()
        })
        .collect();
    let mut body = String::new();
    for sentence in &sentences {
        for (form, word) in sentence.iter().zip(1..) {
            if format == Format::Conll {
                body += &format!("d 0 {word} {form} NN (NP*) -\n");
                continue;
            }
            if random.below(8) == 0 {
                body += &format!("{word}-{}\tjoined\t_\t_\t_\t_\t_\t_\t_\t_\n", word + 1);
            }
            body += &format!(
                "{word}\t{form}\t_\tX\t_\t_\t0\tdep\t_\t{}\n",
                ["_", "A=b|SpaceAfter=No"][random.below(2)]
            );
            if random.below(6) == 0 {
                body += &format!("{word}.1\t_\t_\tPRON\t_\t_\t_\t_\t{word}:nsubj\t_\n");
            }
        }
        body.push('\n');
    }
    match format {
        Format::Conllu => {
            format!("# newdoc id = d{name}\n# global.Entity = eid-etype-head-other\n{body}")
        }
        Format::Conll => format!("#begin document d{name}\n{body}#end document\n"),
        Format::Jsonl => format!(
            "{}\n",
            serde_json::json!({"doc_key": format!("d{name}"), "sentences": sentences})
        ),
    }
}

/// Mentions that nest and cross, and in CoNLL-U have gaps and heads.
fn random_mentions(document: &Document, random: &mut Random) -> Vec<Mention> {
    let mut mentions = Vec::new();
    for _ in 0..random.below(12) {
        let sentences = document.text.sentences();
        let nodes = &sentences[random.below(sentences.len())].nodes;
        let is_conllu = document.format == Format::Conllu;
        let runs = (0..if is_conllu { 1 + random.below(3) } else { 1 }).map(|_| {
            let first = nodes.start + random.below(nodes.len());
            (first, first + random.below(3.min(nodes.end - first)))
        });
        let span = Span::union(runs.collect::<Vec<_>>());
        let head = span
            .nodes()
            .nth(random.below(span.size()))
            .filter(|_| is_conllu)
            .map(|node| node as u32);
        mentions.push(Mention {
            head,
            ..Mention::new(span, random.below(3) as u32)
        });
    }
    mentions.sort_by(|a, b| a.span.cmp(&b.span));
    mentions.dedup_by(|a, b| a.span == b.span);
    make_writable(&mut mentions);
    mentions
}

/// The blank file, the mentions of its documents, and the file with those mentions.
fn random_file(format: Format, random: &mut Random) -> (String, Vec<Vec<Mention>>, String) {
    let blank: String = (0..1 + random.below(3))
        .map(|name| blank_document(format, name, random))
        .collect();
    let documents = read(&blank);
    let mentions: Vec<Vec<Mention>> = documents
        .iter()
        .map(|document| random_mentions(document, random))
        .collect();
    let marked = write(
        &documents
            .iter()
            .zip(mentions.iter().map(Vec::as_slice))
            .collect::<Vec<_>>(),
    );
    (blank, mentions, marked)
}

#[test]
fn what_is_written_reads_back_equal_and_only_the_marks_change() {
    for (format, case) in FORMATS
        .into_iter()
        .flat_map(|format| (0..400).map(move |case| (format, case)))
    {
        let (blank, mentions, marked) =
            random_file(format, &mut Random::new(1, "round trip", case));
        let documents = read(&marked);
        assert_eq!(documents.len(), mentions.len());
        for (document, written) in documents.iter().zip(&mentions) {
            let mut found = document.mentions.clone();
            make_writable(&mut found);
            assert_eq!(&found, written, "{marked}");
        }
        assert_eq!(write_unchanged(&documents), marked);
        let erased = write(
            &documents
                .iter()
                .map(|document| (document, [].as_slice()))
                .collect::<Vec<_>>(),
        );
        assert_eq!(erased.replace(",\"predicted_clusters\":[]", ""), blank);
    }
}

#[test]
fn damaged_input_is_read_or_refused_and_never_panics() {
    for format in FORMATS {
        let mut refused = 0;
        for case in 0..1500 {
            let mut random = Random::new(2, "damage", case);
            let (.., marked) = random_file(format, &mut random);
            match try_read(&damaged(&marked, &mut random)) {
                Ok(documents) => {
                    let own = documents
                        .iter()
                        .map(|document| (document, document.mentions.as_slice()));
                    assert!(!write(&own.collect::<Vec<_>>()).is_empty());
                }
                Err(error) => refused += usize::from(error.to_string().starts_with("sample")),
            }
        }
        assert!(refused > 200, "{format}: {refused}");
    }
}

#[test]
fn line_ends_and_spare_blank_lines_do_not_change_a_corpus() {
    let corpus =
        |content: &str| Corpus::new([try_read(content).unwrap(), Vec::new(), Vec::new()]).unwrap();
    for format in FORMATS {
        let marked = random_file(format, &mut Random::new(3, "line ends", 0)).2;
        for variant in [
            marked.replace('\n', "\r\n"),
            format!("\n{marked}\n\n"),
            marked.trim_end().to_string(),
        ] {
            assert_eq!(corpus(&variant), corpus(&marked));
        }
    }
}

#[test]
fn the_last_column_is_found_with_spaces_and_with_tabs() {
    let line = "d 0 0 He PRP (NP*) - - - spk * (ARG0*) (3)";
    for line in [
        line.to_string(),
        line.replace(' ', "\t"),
        line.replace(' ', "   "),
    ] {
        let document = &read(&format!("#begin document d\n{line}\n#end document\n"))[0];
        assert_eq!(chains(document), expected(&[("1", 0)]));
        assert_eq!(
            (
                document.text.form(0),
                document.text.sentences()[0].speaker.as_str()
            ),
            ("He", "spk")
        );
    }
}

#[test]
fn an_entity_nests_in_itself_and_ends_come_last() {
    assert_eq!(
        chains(&read(&conll(&["(5", "-", "(5", "5)", "5)"]))[0]),
        expected(&[("1-5", 0), ("3-4", 0)])
    );
    assert_eq!(
        chains(&read(&conll(&["(0", "0)|(0", "0)"]))[0]),
        expected(&[("1-3", 0), ("2", 0)])
    );
    assert_eq!(
        chains(&read(&conll(&["(a-1(b-2)", "", "a-1)"]))[0]),
        expected(&[("1-3", 1), ("1", 0)])
    );
}

#[test]
fn an_unbalanced_bracket_is_reported_at_its_line() {
    assert!(fault(&conll(&["-", "(1", "-"])).starts_with("sample, line 3: '(1' opens"));
    assert!(fault(&conll(&["-", "-", "1)"])).starts_with("sample, line 4: '1)' closes"));
    assert!(
        fault(&conllu("1 a _ _ _ _ 0 _ _ Entity=(e1--1"))
            .starts_with("sample, line 3: '(e1' opens")
    );
    assert!(
        fault(&conllu("1 a _ _ _ _ 0 _ _ Entity=(e1[1/2]--1)"))
            .contains("line 3: a mention of e1 has 1 of its 2")
    );
    assert!(fault("1\ta\t_\t_\t_\t_\t0\t_\t_\tEntity=(e1)\n").contains("global.Entity"));
    assert!(
        fault("\n{\"sentences\": [[\"a\"]], \"clusters\": [[[0, 1]]]}")
            .contains("line 2: in 'clusters', [0, 1]")
    );
}

#[test]
fn nesting_past_the_limit_is_refused() {
    let json = |depth: usize| {
        serde_json::json!({"sentences": [["a"]], "clusters": vec![[[0, 0]]; depth]}).to_string()
    };
    let marks = |depth: usize| {
        conllu(&format!(
            "1 a _ _ _ _ 0 _ _ Entity={}",
            "(e1)".repeat(depth)
        ))
    };
    let files = |depth: usize| [json(depth), marks(depth), conll(&[&"(1)".repeat(depth)])];
    files(MAX_NESTING)
        .iter()
        .for_each(|file| assert_eq!(read(file)[0].mentions.len(), MAX_NESTING));
    files(MAX_NESTING + 1)
        .iter()
        .for_each(|file| assert!(fault(file).contains("the limit")));
}

#[test]
fn entity_fields_are_read_by_name_and_all_annotation_survives() {
    let content = conllu(
        "# meta::genre = news
         1 a _ _ _ _ 0 _ _ Bridge=2<1|Entity=(person-2-1
         2 b _ _ _ _ 0 _ _ Entity=1)",
    )
    .replace("eid-etype-head-other", "etype-head-GRP");
    let documents = read(&content);
    let Document {
        genre, mentions, ..
    } = &documents[0];
    assert_eq!(
        (
            genre.as_str(),
            mentions[0].head,
            mentions[0].entity_type.as_str()
        ),
        ("news", Some(1), "person")
    );
    assert_eq!(write_unchanged(&documents), content);
}

#[test]
fn pieces_of_words_are_joined_and_offsets_are_written_back_in_pieces() {
    let object = serde_json::json!({
        "doc_key": "nw/a_0", "sentences": [["[CLS]", "Mar", "##ta", "ran", "She", "[SEP]"]],
        "subtoken_map": [0, 0, 0, 1, 2, 2], "sentence_map": [0, 0, 0, 0, 1, 1], "clusters": [[[4, 4], [1, 2]]],
    });
    let document = &read(&object.to_string())[0];
    assert_eq!(
        (
            document.text.join(0..3).as_str(),
            document.text.sentences().len()
        ),
        ("Marta ran She", 2)
    );
    assert_eq!(
        (chains(document), document.genre.as_str()),
        (expected(&[("1", 0), ("3", 0)]), "nw")
    );
    assert!(
        write(&[(document, &document.mentions)])
            .ends_with("\"predicted_clusters\":[[[1,2],[4,4]]]}\n")
    );
}

#[test]
fn a_head_outside_its_mention_is_a_warning_and_a_json_array_is_read_as_lines() {
    let reading = parse(
        Path::new("sample"),
        &conllu("1 a _ _ _ _ 0 _ _ Entity=(e1--7)"),
        Side::Key,
    )
    .unwrap();
    assert!(
        reading.documents[0].mentions[0].head.is_none()
            && reading.warnings[0].contains("line 3: head '7'")
    );
    let object = r#"{"sentences": [["a"]], "clusters": [[[0, 0]]]}"#;
    assert_eq!(
        read(&format!("[\n{object},\n{object}]")),
        read(&format!("{object}\n{object}"))
    );
}

#[test]
fn documents_without_names_get_distinct_ids() {
    let documents = read(&"#begin document\nw -\n#end document\n".repeat(2));
    assert_eq!(
        [&documents[0].id, &documents[1].id],
        ["document-1", "document-2"]
    );
}

#[test]
fn no_entity_of_a_response_has_two_mentions_that_cross() {
    for case in 0..400 {
        let (_, documents, _) = random_file(Format::Conllu, &mut Random::new(4, "crossing", case));
        for mentions in documents {
            for (a, b) in mentions
                .iter()
                .flat_map(|a| mentions.iter().map(move |b| (a, b)))
            {
                let inside = a.span.nodes().filter(|&node| b.span.contains(node)).count();
                let is_apart_or_nested = [0, a.span.size(), b.span.size()].contains(&inside);
                assert!(
                    a.entity != b.entity || is_apart_or_nested,
                    "{} {}",
                    a.span,
                    b.span
                );
            }
        }
    }
}

#[test]
fn formats_that_are_not_read_are_named() {
    for (content, name) in [
        (
            "#FORMAT=WebAnno TSV 3.2\n#T_SP=webanno.custom.Referent|entity\n\n1-1\t0-3\tAda\t_\n",
            "WebAnno TSV",
        ),
        ("T1\tPER 0 3\tAda\n", "BRAT"),
        ("*\tCOREF T1 T2\n", "BRAT"),
        (
            "# global.columns = ID FORM IDENTITY\n# newdoc id = a\n1 Ada _\n",
            "Universal Anaphora",
        ),
        (
            "# newdoc id = a\n1\tAda\t_\t_\t_\t_\t_\t_\t_\tIdentity=(EntityID=1|MarkableID=m1)\n",
            "Universal Anaphora",
        ),
    ] {
        assert!(fault(content).contains(name), "{content}");
    }
}

#[test]
fn stanzas_chains_are_the_response_even_beside_gold_marks() {
    let sentence = "# sent_id = 0
        1 her _ _ _ _ 0 _ _ Entity=(e1--1)|coref_chains=unit-id0,start-repr-id1
        2 old _ _ _ _ 0 _ _ coref_chains=middle-repr-id1
        3 boat _ _ _ _ 0 _ _ coref_chains=end-repr-id1";
    let content = conllu(&format!("{sentence}\n\n{sentence}"));
    let response = read(&content);
    assert_eq!(
        response.iter().map(chains).collect::<Vec<_>>(),
        vec![expected(&[("1-3", 1), ("1", 0)]); 2]
    );
    assert!(!write(&[(&response[0], &[])]).contains("coref_chains"));
    let key = parse(Path::new("sample"), &content, Side::Key).unwrap();
    assert_eq!(chains(&key.documents[0]), expected(&[("1", 0), ("4", 0)]));
    for case in 0..500 {
        let read = try_read(&damaged(&content, &mut Random::new(6, "damage", case)));
        assert!(read.is_ok() || read.is_err_and(|fault| fault.to_string().starts_with("sample")));
    }
}
