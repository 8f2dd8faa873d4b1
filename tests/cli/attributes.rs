//! A user's own attributes of words, as features of a resolver.

use crate::lab::Lab;

/// The demo corpus as `own`, in which each mention's last word has `Hint`, which tells its entity, and the same as the number `Rank`.
fn with_hints() -> Lab {
    let lab = Lab::with_corpus();
    let hinted = |line: &str| {
        let marks = line
            .split_once("Entity=")
            .filter(|_| !line.starts_with('#'));
        let closed = marks.and_then(|(_, marks)| marks.split_once(')')?.0.rsplit('(').next());
        let id = closed.map(|closed| closed.split('-').next().unwrap());
        match id.map(|id| String::from_iter(id.chars().filter(char::is_ascii_digit))) {
            Some(number) => format!("{line}|Hint=h{number}|Rank={number}\n"),
            None => format!("{line}\n"),
        }
    };
    for split in ["train", "dev", "test"] {
        let text = lab.read(&format!("{split}.conllu"));
        lab.write(
            &format!("own.{split}.conllu"),
            String::from_iter(text.lines().map(hinted)),
        );
    }
    lab.ok(
        "import-corpus own --train own.train.conllu --dev own.dev.conllu --test own.test.conllu",
    );
    lab
}

fn conll(lab: &Lab, line: &str) -> f64 {
    lab.metric(lab.run(line), "test", "conll_f")
}

#[test]
fn levels_and_numbers_reach_each_resolver_and_leave_it_with_their_group() {
    let lab = with_hints();
    for model in [
        "--trees 40",
        "--system jia",
        "--system soon --mentions detect",
    ] {
        let score = |flags: &str| conll(&lab, &format!("resolve own {model} {flags}"));
        let plain = score("");
        assert!(score("--misc hint") > plain + 0.05, "{model}");
        assert_eq!(score("--misc Hint,Rank --without own"), plain, "{model}");
    }
    assert!(conll(&lab, "resolve own --trees 40 --misc Rank") > 0.95);
    // The last pass then reads nothing but what the first made of the attribute.
    assert!(
        conll(
            &lab,
            "resolve own --trees 40 --misc Hint --use agree_misc_Hint,first_pass"
        ) > 0.95
    );
    assert!(
        lab.notes("show last")
            .contains("'Hint' nearly gives the answers")
    );

    assert!(
        lab.notes("score last --singletons keep")
            .contains("nearly gives")
    );

    let ablate = "ablate own --system soon --misc Hint --mode without --on cv --outer 2 --reps 50";
    assert!(
        lab.notes(ablate)
            .replace('\n', " ")
            .contains("nearly gives")
    );
    assert_eq!(
        lab.value::<String>("SELECT name FROM ablations ORDER BY difference"),
        "own"
    );
}

#[test]
fn an_attribute_tells_the_detector_which_words_are_mentions() {
    let lab = Lab::new();
    // Nothing but the attribute tells the words that are mentions from the others.
    let document = |number: usize| {
        let sentence = |at: usize| {
            let misc = if (at * at + number * at / 3) % 5 < 2 {
                "Entity=(e1)|Mark=yes"
            } else {
                "_"
            };
            format!(
                "1\tgo\tgo\tVERB\t_\t_\t0\troot\t_\t_\n2\tit\tit\tPRON\t_\t_\t1\tobj\t_\t{misc}\n\n"
            )
        };
        format!(
            "# newdoc id = d{number}\n# global.Entity = eid\n{}",
            String::from_iter((0..40).map(sentence))
        )
    };
    lab.write("train.conllu", String::from_iter((0..6).map(document)));
    lab.write("test.conllu", document(7));
    lab.ok("import-corpus c --train train.conllu --test test.conllu");
    let found = |flags: &str| {
        let run = lab.run(&format!(
            "resolve c --system soon --mentions detect --singletons keep {flags}"
        ));
        lab.metric(run, "test", "mentions_f")
    };
    assert!(found("") < 0.8);
    assert_eq!(found("--misc Mark"), 1.0);
}

#[test]
fn a_model_file_reads_the_attribute_in_new_documents_and_refuses_those_without_it() {
    let lab = with_hints();
    let trained = conll(&lab, "resolve own --system soon --misc Hint,Rank");
    lab.ok("export last --out own.model");
    assert_eq!(conll(&lab, "apply own.model own.test.conllu"), trained);
    assert!(
        lab.fails("apply own.model test.conllu")
            .contains("no word of these documents has it")
    );

    lab.write(
        "slip.conllu",
        lab.read("own.train.conllu").replacen("Rank=", "Rank=1,", 1),
    );
    lab.ok("import-corpus slip slip.conllu");
    assert!(
        lab.fails("resolve slip --misc Rank")
            .contains("Rank is '1,")
    );

    lab.ok("import-corpus half --train own.train.conllu --test test.conllu");
    assert!(
        lab.fails("resolve half --misc Hint")
            .contains("no word of the test documents")
    );
    assert!(
        lab.fails("resolve own --misc Hnit")
            .contains("did you mean 'Hint'")
    );
    assert!(
        lab.misused("resolve own --misc Entity")
            .contains("holds the coreference")
    );
}
