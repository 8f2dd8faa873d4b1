//! Rows that are ordered in time: no score, choice or feature rests on a row's future.

use crate::lab::{Draws, Lab};

/// The day so many after the first, in a calendar whose months have 25 days.
fn day(at: usize) -> String {
    format!(
        "{}-{:02}-{:02}",
        2020 + at / 300,
        1 + at / 25 % 12,
        1 + at % 25
    )
}

/// A label that wanders, beside a meter that only rises.
fn series(days: usize) -> Vec<String> {
    let (mut draws, mut level) = (Draws::new(3), 0.5);
    let row = |at| {
        level += draws.below(201) as f64 - 100.0;
        format!(
            "{},{at}.{},{},{level}",
            day(at),
            draws.below(10),
            draws.below(50)
        )
    };
    (0..days).map(row).collect()
}

/// Each of 24 subjects on each of 30 days.
fn panel(label: fn(usize, usize) -> usize) -> String {
    let mut draws = Draws::new(4);
    let row = |at: usize| {
        format!(
            "{},p{},{},{}\n",
            day(at / 24),
            at % 24,
            draws.below(999),
            label(at % 24, at / 24)
        )
    };
    "day,patient,x,class\n".to_string() + &String::from_iter((0..720).map(row))
}

impl Lab {
    fn with_series(rows: &[String]) -> Self {
        let lab = Self::new();
        lab.write_series("t.csv", rows);
        lab
    }

    fn write_series(&self, name: &str, rows: &[String]) {
        self.write(name, format!("day,meter,noise,y\n{}\n", rows.join("\n")));
    }

    /// The cells of a query's answer, below its header.
    fn cells(&self, query: &str) -> String {
        let answer = self.ok(&format!("sql \"{query}\" --format csv"));
        Vec::from_iter(answer.lines().skip(1)).join(" ")
    }
}

#[test]
fn a_sorted_file_is_a_series_unless_the_user_says_otherwise() {
    let lab = Lab::with_series(&series(300));
    let r2 = || {
        lab.metric(
            lab.run("fit t --learner forest --trees 20 --outer 5"),
            "cv",
            "r2",
        )
    };
    assert!(lab.notes("import t t.csv").contains("so it is the time"));
    let in_time = r2();
    let scored =
        lab.cells("SELECT min(row), count(*) FROM predictions WHERE split = 'cv' AND run_id = 1");
    assert_eq!(scored, "51,250");
    for flags in ["--time none", "--feature day", "--feature '*'"] {
        lab.ok(&format!("import t t.csv {flags}"));
        assert_eq!(
            lab.value::<String>("SELECT kind FROM columns WHERE name = 'day'"),
            "date"
        );
    }
    assert!(r2() > in_time + 0.2);
}

#[test]
fn numbers_that_stand_for_dates_are_noticed_and_others_are_not() {
    let lab = Lab::new();
    let is_time = |name: &str, first: u64| {
        let rows = (0..20).map(|at| format!("{},{}\n", first + at, at % 2));
        lab.write(
            "t.csv",
            format!("{name},class\n{}", String::from_iter(rows)),
        );
        lab.json("import t t.csv")["time"] == name
    };
    assert!(
        is_time("sold", 2024_0101)
            && is_time("Order Date", 45_000)
            && is_time("timestamp", 1_700_000_000)
    );
    assert!(!is_time("income", 45_000) && !is_time("time", 1));
}

#[test]
fn splits_take_the_latest_rows_and_intervals_draw_blocks() {
    let mut rows = series(200);
    rows.sort_by_key(|row| row.chars().rev().collect::<String>());
    let lab = Lab::with_series(&rows);
    assert!(lab.notes("import t t.csv").contains("add --time day"));
    lab.ok("import t t.csv --time day --split 50,25,25");
    let periods = lab.cells("SELECT min(day), max(day) FROM data_t GROUP BY split ORDER BY 1");
    assert_eq!(
        periods,
        "2020-01-01,2020-04-25 2020-05-01,2020-06-25 2020-07-01,2020-08-25"
    );
    lab.ok("fit t --learner linear");
    assert!(lab.ok("bootstrap last --reps 200").contains("block"));
}

#[test]
fn an_outer_fold_owes_nothing_to_later_rows() {
    let mut rows = series(300);
    let lab = Lab::with_series(&rows);
    let first_fold = |line: &str| {
        lab.ok("import t t.csv --split 80,20,0");
        let run = lab.run(&format!("{line} --outer 2"));
        lab.cells(&format!(
            "SELECT predicted FROM predictions WHERE run_id = {run} AND split = 'cv' AND row <= 160"
        ))
    };
    let lines = [
        "fit t --learner boost",
        "select t --learner tree --search greedy",
    ];
    let before = lines.map(first_fold);
    for (at, row) in rows.iter_mut().enumerate().skip(160) {
        *row = format!("{},{}", row.rsplit_once(',').unwrap().0, at * 37 % 1000);
    }
    lab.write_series("t.csv", &rows);
    assert_eq!(lines.map(first_fold), before);
}

#[test]
fn given_files_that_overlap_in_time_give_no_estimate() {
    let (rows, lab) = (series(200), Lab::new());
    let estimates = |train: &[String], test: &[String]| {
        lab.write_series("a.csv", train);
        lab.write_series("b.csv", test);
        lab.ok("import t --train a.csv --test b.csv");
        lab.count(&format!(
            "estimates WHERE run_id = {}",
            lab.run("fit t --learner linear")
        ))
    };
    assert!(estimates(&rows[..150], &rows[150..]) > 0);
    assert_eq!(estimates(&rows[50..], &rows[..50]), 0);
    assert_eq!(lab.value::<String>("SELECT reason FROM caveats"), "future");
}

#[test]
fn a_panel_is_forecast_unless_each_subject_keeps_its_label() {
    let lab = Lab::new();
    let estimates = || {
        lab.count(&format!(
            "estimates WHERE run_id = {}",
            lab.run("fit t --learner tree")
        ))
    };
    let shared = || {
        lab.cells("SELECT count(*) FROM (SELECT 1 FROM data_t GROUP BY patient HAVING count(DISTINCT split) > 1)")
    };
    lab.write("t.csv", panel(|patient, day| (patient + day / 3) % 2));
    assert!(
        lab.notes("import t t.csv --split 70,0,30")
            .contains("time alone divides")
    );
    assert!(estimates() > 0 && shared() == "24");
    lab.ok("import t t.csv --split 70,0,30 --group patient");
    assert_eq!(shared(), "0");

    lab.write("t.csv", panel(|patient, _| patient % 2));
    lab.ok("import t t.csv --split 70,0,30");
    assert!(estimates() > 0 && shared() == "0");
    assert!(
        lab.notes("import t t.csv --split 70,0,30 --time day")
            .contains("--time none --group patient")
    );
    assert_eq!(estimates(), 0);
}

#[test]
fn a_time_that_is_missing_or_in_doubt_is_refused_at_its_line() {
    let mut rows = series(60);
    rows[9] = rows[9].replace(&day(9), "");
    let lab = Lab::with_series(&rows);
    assert!(
        lab.fails("import t t.csv")
            .contains("line 11: the time in 'day' is missing")
    );
    let months = Vec::from_iter((1..=12).map(|month| format!("01/{month:02}/2020,1,2,{month}")));
    lab.write_series("t.csv", &months);
    assert!(
        lab.fails("import t t.csv")
            .contains("line 3: '01/02/2020' in 'day' may have its day or its month first")
    );
    lab.ok("import t t.csv --dates dmy");
    assert_eq!(lab.cells("SELECT max(day) FROM data_t"), "2020-12-01");
}

#[test]
fn a_lag_reads_only_strictly_earlier_labels() {
    let lab = Lab::new();
    lab.write(
        "t.csv",
        "t,shop,y\n2,a,20\n1,a,10\n1,b,11\n2,b,21\n3,a,30\n",
    );
    lab.ok("import t t.csv --time t --task regression");
    lab.ok("derive t --as u --add 'own=lag(y) OVER (PARTITION BY shop ORDER BY t)' --add 'any=1 + LAG(\"y\", 2) over (order by t asc)'");
    lab.ok("derive u --as v --add 'mean=avg(own) OVER (ORDER BY t ROWS 9 PRECEDING)'");
    assert_eq!(
        lab.cells("SELECT own, any FROM data_v"),
        "10, , , 11, 20,12"
    );
    for (source, cheat) in [
        ("t", "y"),
        ("t", "lag(y, 0) OVER (ORDER BY t)"),
        ("t", "lag(y, -1) OVER (ORDER BY t)"),
        ("t", "lag(y, 1, y) OVER (ORDER BY t)"),
        ("t", "lag(y) OVER (ORDER BY t DESC)"),
        ("t", "lag(y) OVER (PARTITION BY y ORDER BY t)"),
        ("t", "lead(lag(y) OVER (ORDER BY t)) OVER (ORDER BY t)"),
        ("u", "lag(own, -1) OVER (ORDER BY t)"),
        ("u", "avg(own) OVER (PARTITION BY shop)"),
        (
            "v",
            "max(mean) OVER (ORDER BY t ROWS BETWEEN 1 FOLLOWING AND 2 FOLLOWING)",
        ),
    ] {
        assert!(
            lab.fails(&format!("derive {source} --as w --add 'x={cheat}'"))
                .contains("label"),
            "{cheat}"
        );
    }
}

#[test]
fn new_rows_take_their_lags_from_the_stored_table() {
    let rows = series(100);
    let lab = Lab::with_series(&rows[..99]);
    lab.ok("import t t.csv");
    lab.ok("derive t --as u --add 'before=lag(y) OVER (ORDER BY day)'");
    let model = lab.run("fit u --learner linear --features before");
    let last = rows[98].rsplit_once(',').unwrap().1;
    let predicted = |content: String| {
        lab.write("new.csv", content);
        lab.ok(&format!("predict {model} new.csv --out p.csv"));
        lab.read("p.csv").rsplit_once(',').unwrap().1.to_string()
    };
    assert_eq!(
        predicted(format!("day\n{}\n", day(99))),
        predicted(format!("before\n{last}\n"))
    );
}

#[test]
fn dates_are_numbers_to_a_model_and_dates_to_its_user() {
    let lab = Lab::new();
    let row = |at: usize| {
        format!(
            "{}/03/2021,2021-03-01 10:{at:02}:00.250,{}\n",
            1 + at * 7 % 28,
            at * 7 % 28 / 14
        )
    };
    lab.write(
        "t.csv",
        "born,seen,class\n".to_string() + &String::from_iter((0..56).map(row)),
    );
    let hash = |file: &str| lab.json(&format!("import t {file} --time none"))["hash"].clone();
    let first = hash("t.csv");
    let model = lab.run("fit t --learner tree --features born");
    lab.write("new.csv", "born\n02/03/2021\n01/04/2021\n");
    lab.ok(&format!("predict {model} new.csv --out p.csv"));
    let predicted = lab.read("p.csv");
    assert!(
        predicted.contains("02/03/2021,0,") && predicted.contains("01/04/2021,1,"),
        "{predicted}"
    );
    lab.write("new.csv", "born\n44257\n");
    assert!(
        lab.fails(&format!("predict {model} new.csv --out p.csv"))
            .contains("was a date column")
    );
    assert!(
        lab.fails("derive t --as u --add 'age=seen - born'")
            .contains("julianday(born)")
    );
    assert!(
        lab.ok("export t")
            .contains("2021-03-08,2021-03-01 10:01:00.250,0")
    );
    for file in ["back.csv", "back.parquet"] {
        lab.ok(&format!("export t --out {file}"));
        assert_eq!(hash(file), first);
    }
}

#[test]
fn a_lag_is_refused_where_a_partition_or_a_group_keeps_its_label() {
    let lab = Lab::new();
    for (task, values) in [("classification", 2), ("regression", 101)] {
        let row = |at: usize| {
            format!(
                "{},s{},{},{}\n",
                day(at),
                at / 4,
                at * 13 % 7,
                at / 4 * 37 % 101 % values
            )
        };
        lab.write(
            "t.csv",
            "day,stay,x,y\n".to_string() + &String::from_iter((0..240).map(row)),
        );
        for (flags, partition) in [
            ("--feature stay", "PARTITION BY stay"),
            ("--group stay", ""),
        ] {
            lab.ok(&format!("import t t.csv --time day --task {task} {flags}"));
            let line =
                format!("derive t --as u --add 'before=lag(y) OVER ({partition} ORDER BY day)'");
            assert!(lab.fails(&line).contains("its own label"));
        }
        lab.ok("derive t --as u --add 'before=lag(y, 4) OVER (ORDER BY day)'");
    }
}

#[test]
fn sorted_periods_are_the_time_or_get_a_hint() {
    let lab = Lab::new();
    let write = |name: &str, period: &dyn Fn(usize) -> String| {
        let rows = (0..48).map(|at| format!("{},{},{}\n", period(at), at * 5 % 7, at % 2));
        lab.write(
            "t.csv",
            format!("{name},x,class\n{}", String::from_iter(rows)),
        );
    };
    let notes = |name: &str, period: &dyn Fn(usize) -> String| {
        write(name, period);
        lab.notes("import t t.csv")
    };
    let month = |at: usize| ["Jan", "Apr", "Jul", "Oct"][at % 4];
    let compact = |at: usize| format!("{}{:02}", 2000 + at / 12, 1 + at % 12);
    for notes in [
        notes("when", &|at| format!("{}Q{}", 1970 + at / 4, 1 + at % 4)),
        notes("when", &|at| format!("{}-{}", month(at), 64 + at / 4)),
        notes("month", &compact),
        notes("Year", &|at| (1950 + at).to_string()),
    ] {
        assert!(notes.contains("so it is the time"), "{notes}");
    }
    assert!(notes("when", &compact).contains("add --time when"));
    assert!(notes("year", &|at| (1950 + at / 4).to_string()).contains("add --time year"));
    assert!(
        !notes("when", &|at| format!(
            "{}-{:02}",
            month(at / 12),
            1 + at % 12
        ))
        .contains("short year")
    );
    assert!(notes("date", &|at| format!("term {at}")).contains("cannot be read as a date"));
    assert!(
        !lab.fails("import t t.csv --time date")
            .contains("--missing")
    );
}

#[test]
fn short_years_of_new_rows_are_read_as_in_training() {
    let lab = Lab::new();
    let row = |at: usize| format!("15-Jan-{},{}\n", 40 + at * 7 % 40, at * 7 % 40 / 20);
    lab.write(
        "t.csv",
        "born,class\n".to_string() + &String::from_iter((0..80).map(row)),
    );
    assert!(
        lab.notes("import t t.csv --time none")
            .contains("1940 to 1979")
    );
    let model = lab.run("fit t --learner tree");
    lab.write("new.csv", "born\n15-Jan-45\n");
    lab.ok(&format!("predict {model} new.csv --out p.csv"));
    assert!(lab.read("p.csv").contains("15-Jan-45,0,"));
}

#[test]
fn a_window_over_a_feature_sees_the_stored_rows_too() {
    let rows = series(100);
    let lab = Lab::with_series(&rows[..99]);
    lab.ok("import t t.csv");
    lab.ok("derive t --as u --add 'total=sum(meter) OVER (ORDER BY date(day) ROWS 3 PRECEDING)'");
    let model = lab.run("fit u --learner linear --features total");
    let last_prediction = |rows: &[String]| {
        lab.write_series("new.csv", rows);
        lab.ok(&format!("predict {model} new.csv --out p.csv"));
        lab.read("p.csv").rsplit_once(',').unwrap().1.to_string()
    };
    assert_eq!(last_prediction(&rows[99..]), last_prediction(&rows));
}

#[test]
fn a_split_without_a_class_is_told_and_folds_in_time_are_not_repeated() {
    let lab = Lab::new();
    let row = |at: usize| format!("{},{},{}\n", day(at), at % 7, ["case", "control"][at / 50]);
    lab.write(
        "t.csv",
        "day,x,class\n".to_string() + &String::from_iter((0..100).map(row)),
    );
    assert!(
        lab.notes("import t t.csv --split 70,0,30")
            .contains("the test rows have no 'case'")
    );
    assert!(
        lab.misused("benchmark t --outer 3 --repeats 2 --method all=fit")
            .contains("leave out --repeats")
    );
}
