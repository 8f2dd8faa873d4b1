"""A method for each command. `python/generate.py` writes this file from the program's grammar, so do not edit it."""
from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ._arguments import Command, Common, Estimator, Printing, SupportsSelection, Table, Value
from ._results import Result, Run
from ._store import Store

if TYPE_CHECKING:
    from pandas import DataFrame
    from typing_extensions import Unpack


class Commands(Store):
    def demo(
        self,
        *,
        data_only: bool = False,
        **common: Unpack[Printing],
    ) -> Result:
        """Take a first tour: a question, its answer and the proof, on small synthetic data.

        data_only: Only store the data, as the dataset `demo_pairs` and the corpus `demo`
        """
        return self._result(Command('demo', (), ()), locals())

    def import_table(
        self,
        name: Value,
        file: Table | None = None,
        *,
        train: Table | None = None,
        dev: Table | None = None,
        test: Table | None = None,
        split: Value | None = None,
        label: Value | None = None,
        labels: Table | None = None,
        task: Value | None = None,
        positive: Value | None = None,
        group: Value | None = None,
        document: Value | None = None,
        time: Value | None = None,
        weight: Value | None = None,
        ignore: Value | None = None,
        categorical: Value | None = None,
        feature: Value | None = None,
        encoding: Value | None = None,
        separator: Value | None = None,
        quote: Value | None = None,
        decimal: Value | None = None,
        dates: Value | None = None,
        names: Value | None = None,
        header_line: Value | None = None,
        missing: Value | None = None,
        missing_only: Value | None = None,
        merge_spellings: bool = False,
        sheet: Value | None = None,
        transpose: bool = False,
        **common: Unpack[Printing],
    ) -> Result:
        """Store a table: CSV, TSV, ARFF, Parquet, Arrow, a workbook and more.

        name: The dataset's name. An older dataset of this name stays for the runs that used it
        file: All rows, for training unless --split divides them
        train: The training rows
        dev: The rows that searches are scored on
        test: The rows of the final score
        split: Divide one file by seed, in equal shares of each class, keeping groups whole; under a time, the latest
            rows are the test
        label: What is to be predicted [default: class, else the last column]
        labels: A table whose first column names the samples, and whose last is the label unless --label is given; or a
            CLS file
        task: Whether the label holds classes or numbers [default: regression for a label of over 30 numbers that have
            fractions or are mostly rare] (classification, regression)
        positive: The class that F is taken of [default: 1, true or yes, else the rarer of two]
        group: Marks rows that belong together, such as one anaphor's candidates
        document: Marks a larger unit than the group
        time: The rows' order in time: dates or numbers. Models are then scored on later rows than they learn from
            [default: a column of dates that the file is sorted by]
        weight: How many rows each row counts as, in every learner, ranking and score
        ignore: Columns to keep, but never to learn from
        categorical: Columns whose numbers are categories
        feature: Columns that stay features though they look like ids or subjects; '*' takes the table as it is
        encoding: Such as windows-1250 or gbk [default: UTF-8, or as a byte-order mark says]
        separator: One character, or `tab` or `space` [default: found from the file]
        quote: The mark that encloses a field, or `none` if quotation marks are text [default: found from the file]
        decimal: The decimal mark [default: found from the file] (point, comma)
        dates: Whether the day or the month comes first, or that dates are mere text [default: found from the file]
            (dmy, mdy, text)
        names: Column names for a file without a header, or a file that lists them, such as an Rseslib .hdr
        header_line: The line that holds the header [default: found from the file]
        missing: What means a missing value, besides an empty field, ? and NA
        missing_only: What means a missing value, in place of ? and NA; '' keeps both as values
        merge_spellings: Read levels that differ only in letter case or a final period as the commonest of them
        sheet: The sheet of a workbook
        transpose: Each column is a sample and each row a feature, as in a matrix of genes. A GCT file needs no flag
        """
        return self._result(Command('import', ('name', 'file'), ()), locals())

    def import_corpus(
        self,
        name: Value,
        paths: Value | None = None,
        *,
        train: Value | None = None,
        dev: Value | None = None,
        test: Value | None = None,
        split: Value | None = None,
        encoding: Value | None = None,
        clusters_key: Value | None = None,
        **common: Unpack[Printing],
    ) -> Result:
        """Store documents: CorefUD CoNLL-U, CoNLL-2012 or JSON, from files or folders.

        name: The corpus's name
        paths: All documents, for training unless --split divides them
        train: The training documents
        dev: The documents that choices are made on
        test: The documents of the final score
        split: Divide the documents by seed, in equal shares of each genre
        encoding: Such as windows-1250 or gbk [default: UTF-8, or as a byte-order mark says]
        clusters_key: In JSON, the key of the chains. Beside gold documents, it is for the response alone [default: that
            of the file's layout]
        """
        return self._result(Command('import-corpus', ('name', 'paths'), ('paths', 'train', 'dev', 'test')), locals())

    def datasets(
        self,
        *,
        corpora: bool = False,
        **common: Unpack[Common],
    ) -> DataFrame:
        """List the datasets, corpora and word vectors.

        corpora: List the corpora alone, as CSV and JSON need
        """
        return self._frame(Command('datasets', (), ()), locals())

    def describe(
        self,
        name: Value,
        **common: Unpack[Printing],
    ) -> Result:
        """Profile a dataset or corpus, and show its lineage.

        name: Or a run on a table, for that table as the run had it
        """
        return self._result(Command('describe', ('name',), ()), locals())

    def derive(
        self,
        dataset: Value,
        *,
        as_: Value,
        add: Value | None = None,
        join: Table | None = None,
        key: Value | None = None,
        encoding: Value | None = None,
        separator: Value | None = None,
        quote: Value | None = None,
        decimal: Value | None = None,
        dates: Value | None = None,
        names: Value | None = None,
        header_line: Value | None = None,
        missing: Value | None = None,
        missing_only: Value | None = None,
        merge_spellings: bool = False,
        sheet: Value | None = None,
        transpose: bool = False,
        **common: Unpack[Printing],
    ) -> Result:
        """Make a dataset with features of your own.

        dataset: The dataset to start from
        as_: The new dataset's name
        add: A feature computed by SQL from any column but the label, which only lag(LABEL) OVER (ORDER BY TIME) reads;
            may be repeated
        join: A table whose further columns become features, before any --add
        key: The columns by which --join matches rows, such as anaph_mention,cand_mention
        encoding: Such as windows-1250 or gbk [default: UTF-8, or as a byte-order mark says]
        separator: One character, or `tab` or `space` [default: found from the file]
        quote: The mark that encloses a field, or `none` if quotation marks are text [default: found from the file]
        decimal: The decimal mark [default: found from the file] (point, comma)
        dates: Whether the day or the month comes first, or that dates are mere text [default: found from the file]
            (dmy, mdy, text)
        names: Column names for a file without a header, or a file that lists them, such as an Rseslib .hdr
        header_line: The line that holds the header [default: found from the file]
        missing: What means a missing value, besides an empty field, ? and NA
        missing_only: What means a missing value, in place of ? and NA; '' keeps both as values
        merge_spellings: Read levels that differ only in letter case or a final period as the commonest of them
        sheet: The sheet of a workbook
        transpose: Each column is a sample and each row a feature, as in a matrix of genes. A GCT file needs no flag
        """
        return self._result(Command('derive', ('dataset',), ('add',)), locals())

    def subset(
        self,
        source: Value,
        *,
        where: Value,
        as_: Value,
        **common: Unpack[Printing],
    ) -> Result:
        """Keep the rows of a dataset, or the documents of a corpus, that meet a condition.

        source: What to take them from
        where: SQL over any column and `split`; for a corpus, over document, genre, split, words and mentions
        as_: The subset's name
        """
        return self._result(Command('subset', ('source',), ()), locals())

    def export(
        self,
        name: Value,
        *,
        split: Value | None = None,
        features: Value | None = None,
        heads: Value | None = None,
        out: Value | None = None,
        **common: Unpack[Printing],
    ) -> Result:
        """Write back a dataset as CSV, Parquet or Arrow, a corpus or a run's chains in their own format, or a run's
        model alone.

        name: Or a run, for its table as the run had it, its chains, or its model
        split: Only this split. cv is train, as the folds of a run answered it [default: train, dev and test in turn; of
            chains, the last] (train, dev, cv, test)
        features: Only these, or those that a run chose, with the label and the groups [default: all columns]
        heads: With tree, a CoNLL-U key on which the official scorer gives the score of --heads tree [default: file]
            (file, tree)
        out: A dataset is CSV unless this ends in .parquet, .arrow or .feather. F.model takes a run's model, for `apply`
            in any store [default: standard output]
        """
        return self._result(Command('export', ('name',), ()), locals())

    def select(
        self,
        dataset: Value,
        *,
        search: Value | SupportsSelection | None = None,
        selector: Value | SupportsSelection | None = None,
        fdr: Value | None = None,
        on: Value | None = None,
        metric: Value | None = None,
        by: Value | None = None,
        bins: Value | None = None,
        start: Value | None = None,
        start_top: Value | None = None,
        pool: Value | None = None,
        keep: Value | None = None,
        top: Value | None = None,
        min_gain: Value | None = None,
        tune: bool = False,
        resamples: Value | None = None,
        one_hot: bool = False,
        folds: Value | None = None,
        outer: Value | None = None,
        cutoff: Value | None = None,
        one_per_group: bool = False,
        importance: Value | None = None,
        test_on: Value | None = None,
        train_fraction: Value | None = None,
        hold_out: Value | None = None,
        resample: Value | None = None,
        chosen_by: Value | None = None,
        learner: Value | Estimator | None = None,
        cp: Value | None = None,
        miss_cost: Value | None = None,
        surrogates: Value | None = None,
        k: Value | None = None,
        weights: Value | None = None,
        scale: Value | None = None,
        repeats: Value | None = None,
        rules: Value | None = None,
        threshold: Value | None = None,
        cover: Value | None = None,
        discretize: Value | None = None,
        intervals: Value | None = None,
        trees: Value | None = None,
        rate: Value | None = None,
        leaves: Value | None = None,
        l2: Value | None = None,
        column_share: Value | None = None,
        patience: Value | None = None,
        favour: Value | None = None,
        class_weight: Value | None = None,
        confidence: Value | None = None,
        min_branch: Value | None = None,
        lambda_: Value | None = None,
        alpha: Value | None = None,
        tries: Value | None = None,
        of: Value | None = None,
        rounds: Value | None = None,
        estimator: Value | Estimator | None = None,
        input_as: Value | None = None,
        timeout: Value | None = None,
        label_type: Value | None = None,
        **common: Unpack[Common],
    ) -> Run:
        """Search for the features that a learner needs, then score it once on the test split.

        dataset: The dataset's name
        search: A comma list makes a sweep [default: auto] (ranked, greedy, backward, floating, auto, lasso, rfe,
            boruta, discover, python)
        selector: What makes your own selector, which has `fit` and `get_support`. It implies --search python
        fdr: The false discovery rate of --search discover, which it implies [default: 0.1]
        on: Where candidates are scored; `test` is Dušek's protocol, and marks the run [default: dev, else cv] (dev, cv,
            test)
        metric: What sets are judged by. Those that end in _f score the dev chains of extracted pairs, and the others
            rows [default: f1, or rmse] (accuracy, precision, recall, f1, balanced_accuracy, mcc, specificity, npv, auc,
            pr_auc, log_loss, brier, rmse, mae, r2, muc_f, bcub_f, ceafm_f, ceafe_f, blanc_f, lea_f, conll_f)
        by: The ranking for `ranked` and --start-top; a comma list makes a sweep [default: mrmr] (cor, mi, mrmr, jmi,
            cmim, jmim, disr, relieff)
        bins: Bins of equal frequency for the ranking [default: 10]
        start: The start set
        start_top: Start with the first N of the ranking [default: 1 for `ranked`]
        pool: The features that may be tried [default: all]
        keep: Features that are in every set, such as confounders
        top: How deep `ranked` goes, or the most features that another search may keep
        min_gain: The gain that a feature must exceed [default: 0.005; for rmse and mae, times the label's deviation]
        tune: Let `auto` choose the learner's setting even though one is given [default: when none is given]
        resamples: Count how often each feature is chosen on N halves of the training split
        one_hot: Make each level of a categorical column a feature of its own, named column.level
        folds: Folds, wherever cross-validation stands in for a dev split [default: 5]
        outer: Also estimate the score by repeating everything in N outer folds of the training split
        cutoff: Call a row positive above this score; `tune`, or a bound such as 'recall>=0.9', chooses it on dev or by
            cross-validation
        one_per_group: Choose one antecedent for each anaphor: only a group's best row is positive
        importance: Measure permutation importance, with N shuffles of each column [default: 10]
        test_on: Take the test rows from another dataset
        train_fraction: Train on nested samples of whole documents or groups; a comma list makes a learning curve
        hold_out: Be one fold of --outer
        resample: Be one sample of --resamples
        chosen_by: Runs whose results suggested the features, or `none` [default: those that chose just these features]
        learner: `auto` chooses one in folds of the training rows. A comma list here or in a setting makes a sweep
            (tree, knn, lem2, boost, c45, linear, forest, blend, python, auto)
        cp: tree: The share of the root's errors that a split must remove [default: 0.01]
        miss_cost: tree: How many errors a missed positive row counts as; above 1 favours recall [default: 1]
        surrogates: tree: How many other features may stand in for a split's own where it is missing [default: 5 in fit
            and select if a training value is missing, else 0]
        k: knn: The number of neighbours [default: 5]; blend: As for knn [default: 5]
        weights: knn: A neighbour's vote: 1, or 1/d² with exact matches deciding alone [default: uniform] (uniform,
            inverse-square)
        scale: knn: Divide each numeric column by its training range or standard deviation [default: none]; blend: As
            for knn [default: range] (none, range, z)
        repeats: knn: Average a selection score over this many draws for tied votes [default: 1]
        rules: lem2: Which equal rows a class's rules cover: those where it leads, is alone, or occurs [default:
            majority] (majority, certain, possible)
        threshold: lem2: For majority rules: equal rows are positive when the positive share exceeds this [default: 0.5]
        cover: lem2: The share of each class's rows that its rules must cover [default: 1]
        discretize: lem2: Cut numeric columns into intervals, by equal frequency or Fayyad and Irani's MDL [default:
            none] (none, frequency, mdl)
        intervals: lem2: The most intervals for --discretize frequency [default: 5]
        trees: boost: The most rounds of boosting [default: 1000]; forest: The number of trees [default: 500]
        rate: boost: The share of each tree's correction that is applied [default: 0.05]
        leaves: boost: The most leaves in a tree [default: 31]; blend: As for boost [default: 16]
        l2: boost: The penalty that shrinks leaves with little evidence [default: 2]
        column_share: boost: The share of the columns that each tree may use (at least eight) [default: 0.4]
        patience: boost: Stop after this many rounds with no lower validation loss; 0 runs every round [default: 50]
        favour: boost: With two classes, answer positive above half the best validation F, or above one half [default:
            f1] (f1, accuracy)
        class_weight: boost, linear, forest, blend: With `balanced`, a rare class weighs as much in all as a common one
            [default: none] (none, balanced)
        confidence: c45: The confidence factor of pruning; a smaller one prunes more [default: 0.25]
        min_branch: c45: The rows that at least two branches of a split must get [default: 2]
        lambda_: linear: The strength of the penalty; `tune` chooses it in five folds of the training rows [default:
            tune]; blend: As for linear [default: tune]
        alpha: linear: The penalty's kind, from 0 for ridge to 1 for the lasso [default: 1]; blend: As for linear
            [default: 1]
        tries: forest: How many of the features a node draws to choose its split from [default: sqrt] (sqrt, third, all)
        of: blend: The learners whose answers are averaged [default: boost+forest+linear]
        rounds: blend: Its rounds of boosting [default: 300]
        estimator: python: What makes the estimator, as module:callable [default: none]
        input_as: python: A pandas frame with categories, or a matrix with one-hot levels; auto gives a frame if the
            first step encodes [default: auto] (auto, frame, matrix)
        timeout: python: The seconds after which one fit counts as hung [default: 3600]
        label_type: python: The type in which the estimator gets classes; auto is the one that they had at import
            [default: auto] (auto, bool, int, float, str)
        """
        return self._run(Command('select', ('dataset',), ()), locals())

    def discover(
        self,
        dataset: Value,
        *,
        fdr: Value | None = None,
        features: Value | None = None,
        without: Value | None = None,
        chosen_by: Value | None = None,
        **common: Unpack[Printing],
    ) -> Result:
        """Name the features that tell something which the others do not, with a false discovery rate.

        dataset: The dataset's name
        fdr: The share of false ones that is accepted among the discoveries [default: 0.1]
        features: The features to test, each given the others. They must not have been chosen by these rows' labels
            [default: all]
        without: Features to leave out
        chosen_by: `none` says that no run on these rows chose the features, though one chose the same
        """
        return self._result(Command('discover', ('dataset',), ()), locals())

    def rank(
        self,
        dataset: Value,
        *,
        by: Value | None = None,
        top: Value | None = None,
        one_hot: bool = False,
        bins: Value | None = None,
        **common: Unpack[Common],
    ) -> Run:
        """Rank the features on the training split.

        dataset: The dataset's name
        by: A comma list makes a sweep [default: mrmr] (cor, mi, mrmr, jmi, cmim, jmim, disr, relieff)
        top: How many to rank [default: all]
        one_hot: Rank each level of a categorical column by itself
        bins: Bins of equal frequency for numeric columns [default: 10]
        """
        return self._run(Command('rank', ('dataset',), ()), locals())

    def fit(
        self,
        dataset: Value,
        *,
        features: Value | None = None,
        top: Value | None = None,
        without: Value | None = None,
        metric: Value | None = None,
        one_hot: bool = False,
        folds: Value | None = None,
        outer: Value | None = None,
        cutoff: Value | None = None,
        one_per_group: bool = False,
        importance: Value | None = None,
        test_on: Value | None = None,
        train_fraction: Value | None = None,
        hold_out: Value | None = None,
        resample: Value | None = None,
        chosen_by: Value | None = None,
        learner: Value | Estimator | None = None,
        cp: Value | None = None,
        miss_cost: Value | None = None,
        surrogates: Value | None = None,
        k: Value | None = None,
        weights: Value | None = None,
        scale: Value | None = None,
        repeats: Value | None = None,
        rules: Value | None = None,
        threshold: Value | None = None,
        cover: Value | None = None,
        discretize: Value | None = None,
        intervals: Value | None = None,
        trees: Value | None = None,
        rate: Value | None = None,
        leaves: Value | None = None,
        l2: Value | None = None,
        column_share: Value | None = None,
        patience: Value | None = None,
        favour: Value | None = None,
        class_weight: Value | None = None,
        confidence: Value | None = None,
        min_branch: Value | None = None,
        lambda_: Value | None = None,
        alpha: Value | None = None,
        tries: Value | None = None,
        of: Value | None = None,
        rounds: Value | None = None,
        estimator: Value | Estimator | None = None,
        input_as: Value | None = None,
        timeout: Value | None = None,
        label_type: Value | None = None,
        **common: Unpack[Common],
    ) -> Run:
        """Train one model, and score it on each split.

        dataset: The dataset's name
        features: Names, groups or globs, or a select, rank or reduct run [default: all]
        top: Take the first N of --features; a comma list gives a score for each number
        without: Leave out these features, groups or globs
        metric: What a cutoff or a learner is chosen by, and importance is measured in [default: f1, or rmse] (accuracy,
            precision, recall, f1, balanced_accuracy, mcc, specificity, npv, auc, pr_auc, log_loss, brier, rmse, mae,
            r2)
        one_hot: Make each level of a categorical column a feature of its own, named column.level
        folds: Folds, wherever cross-validation stands in for a dev split [default: 5]
        outer: Also estimate the score by repeating everything in N outer folds of the training split
        cutoff: Call a row positive above this score; `tune`, or a bound such as 'recall>=0.9', chooses it on dev or by
            cross-validation
        one_per_group: Choose one antecedent for each anaphor: only a group's best row is positive
        importance: Measure permutation importance, with N shuffles of each column [default: 10]
        test_on: Take the test rows from another dataset
        train_fraction: Train on nested samples of whole documents or groups; a comma list makes a learning curve
        hold_out: Be one fold of --outer
        resample: Be one sample of --resamples
        chosen_by: Runs whose results suggested the features, or `none` [default: those that chose just these features]
        learner: `auto` chooses one in folds of the training rows. A comma list here or in a setting makes a sweep
            (tree, knn, lem2, boost, c45, linear, forest, blend, python, auto)
        cp: tree: The share of the root's errors that a split must remove [default: 0.01]
        miss_cost: tree: How many errors a missed positive row counts as; above 1 favours recall [default: 1]
        surrogates: tree: How many other features may stand in for a split's own where it is missing [default: 5 in fit
            and select if a training value is missing, else 0]
        k: knn: The number of neighbours [default: 5]; blend: As for knn [default: 5]
        weights: knn: A neighbour's vote: 1, or 1/d² with exact matches deciding alone [default: uniform] (uniform,
            inverse-square)
        scale: knn: Divide each numeric column by its training range or standard deviation [default: none]; blend: As
            for knn [default: range] (none, range, z)
        repeats: knn: Average a selection score over this many draws for tied votes [default: 1]
        rules: lem2: Which equal rows a class's rules cover: those where it leads, is alone, or occurs [default:
            majority] (majority, certain, possible)
        threshold: lem2: For majority rules: equal rows are positive when the positive share exceeds this [default: 0.5]
        cover: lem2: The share of each class's rows that its rules must cover [default: 1]
        discretize: lem2: Cut numeric columns into intervals, by equal frequency or Fayyad and Irani's MDL [default:
            none] (none, frequency, mdl)
        intervals: lem2: The most intervals for --discretize frequency [default: 5]
        trees: boost: The most rounds of boosting [default: 1000]; forest: The number of trees [default: 500]
        rate: boost: The share of each tree's correction that is applied [default: 0.05]
        leaves: boost: The most leaves in a tree [default: 31]; blend: As for boost [default: 16]
        l2: boost: The penalty that shrinks leaves with little evidence [default: 2]
        column_share: boost: The share of the columns that each tree may use (at least eight) [default: 0.4]
        patience: boost: Stop after this many rounds with no lower validation loss; 0 runs every round [default: 50]
        favour: boost: With two classes, answer positive above half the best validation F, or above one half [default:
            f1] (f1, accuracy)
        class_weight: boost, linear, forest, blend: With `balanced`, a rare class weighs as much in all as a common one
            [default: none] (none, balanced)
        confidence: c45: The confidence factor of pruning; a smaller one prunes more [default: 0.25]
        min_branch: c45: The rows that at least two branches of a split must get [default: 2]
        lambda_: linear: The strength of the penalty; `tune` chooses it in five folds of the training rows [default:
            tune]; blend: As for linear [default: tune]
        alpha: linear: The penalty's kind, from 0 for ridge to 1 for the lasso [default: 1]; blend: As for linear
            [default: 1]
        tries: forest: How many of the features a node draws to choose its split from [default: sqrt] (sqrt, third, all)
        of: blend: The learners whose answers are averaged [default: boost+forest+linear]
        rounds: blend: Its rounds of boosting [default: 300]
        estimator: python: What makes the estimator, as module:callable [default: none]
        input_as: python: A pandas frame with categories, or a matrix with one-hot levels; auto gives a frame if the
            first step encodes [default: auto] (auto, frame, matrix)
        timeout: python: The seconds after which one fit counts as hung [default: 3600]
        label_type: python: The type in which the estimator gets classes; auto is the one that they had at import
            [default: auto] (auto, bool, int, float, str)
        """
        return self._run(Command('fit', ('dataset',), ()), locals())

    def ablate(
        self,
        data: Value,
        *,
        groups: Value | None = None,
        layers: Value | None = None,
        mode: Value | None = None,
        metric: Value | None = None,
        on: Value | None = None,
        by: Value | None = None,
        unit: Value | None = None,
        reps: Value | None = None,
        level: Value | None = None,
        system: Value | None = None,
        features: Value | None = None,
        pairs: Value | None = None,
        vectors: Value | None = None,
        misc: Value | None = None,
        use: Value | None = None,
        without: Value | None = None,
        reduct: bool = False,
        hide: Value | None = None,
        link: Value | None = None,
        link_above: Value | None = None,
        window: Value | None = None,
        min_accuracy: Value | None = None,
        mentions: Value | None = None,
        mention_above: Value | None = None,
        zeros: Value | None = None,
        zero_above: Value | None = None,
        genres: Value | None = None,
        outer: Value | None = None,
        test_on: Value | None = None,
        train_fraction: Value | None = None,
        learner: Value | Estimator | None = None,
        cp: Value | None = None,
        miss_cost: Value | None = None,
        surrogates: Value | None = None,
        k: Value | None = None,
        weights: Value | None = None,
        scale: Value | None = None,
        repeats: Value | None = None,
        rules: Value | None = None,
        threshold: Value | None = None,
        cover: Value | None = None,
        discretize: Value | None = None,
        intervals: Value | None = None,
        trees: Value | None = None,
        rate: Value | None = None,
        leaves: Value | None = None,
        l2: Value | None = None,
        column_share: Value | None = None,
        patience: Value | None = None,
        favour: Value | None = None,
        class_weight: Value | None = None,
        confidence: Value | None = None,
        min_branch: Value | None = None,
        lambda_: Value | None = None,
        alpha: Value | None = None,
        tries: Value | None = None,
        of: Value | None = None,
        rounds: Value | None = None,
        estimator: Value | Estimator | None = None,
        input_as: Value | None = None,
        timeout: Value | None = None,
        label_type: Value | None = None,
        match: Value | None = None,
        singletons: Value | None = None,
        heads: Value | None = None,
        top: Value | None = None,
        one_hot: bool = False,
        folds: Value | None = None,
        cutoff: Value | None = None,
        one_per_group: bool = False,
        importance: Value | None = None,
        chosen_by: Value | None = None,
        **common: Unpack[Common],
    ) -> Run:
        """Measure what each group of features, or each layer of annotation, adds to a model.

        data: What the model learns from; corpora may be a comma list
        groups: Groups, features, globs, NAME=a+b, or `all` [default: all, unless --layers is given]
        layers: Layers of a corpus, each hidden in turn (lemmas, pos, feats, syntax, speakers)
        mode: What is done with each group [default: both] (without, only, both)
        metric: What the models are compared by [default: conll_f for a corpus, f1 for a dataset]
        on: Where the models are compared: test, dev or cv [default: cv with --outer on a corpus; else test; else dev
            for a corpus that has it; else cv] (dev, cv, test)
        by: Also give the differences within each genre, corpus or value of a column, and test whether they differ
        unit: What is drawn [default: the largest that the data has] (row, group, document, block)
        reps: How many times to resample [default: 10000]
        level: The intervals' confidence [default: 0.95]
        system: A published system, or a baseline; other flags change its parts (soon, jia, yang, zhang, heads)
        features: As in resolve or fit
        pairs: Train and link on a dataset extracted from this corpus, which may have columns of your own
        vectors: Word vectors from `embed` or `import-vectors`, which add the feature group `vectors`
        misc: Attributes of words in CoNLL-U's MISC column, levels or numbers, which add the feature group `own`
        use: Only these features, groups or globs (see `features`), or those of a select or reduct run
        without: As in resolve or fit
        reduct: Of Soon's features, keep those in a shortest reduct of the training pairs
        hide: Blank these layers of the input before anything reads it, in training and in apply (lemmas, pos, feats,
            syntax, speakers)
        link: How a mention chooses [default: closest on Soon's pairs, else entity with boost and best without]
            (closest, best, entity)
        link_above: Link above this score [default: 0.38 where boost ranks, else as the learner classes]
        window: For Soon's features and Yang's system: how many mentions back to look [default: 200]
        min_accuracy: For Yang's and Zhang's systems: the least training accuracy of a clause [default: 0.5]
        mentions: Where the mentions come from [default: gold] (gold, detect, spans)
        mention_above: The least score of a detected mention [default: 0.5; with vectors, 0.2; with --zeros predict,
            0.2]
        zeros: Where the empty nodes of dropped pronouns come from [default: given] (given, predict)
        zero_above: The least score of a predicted zero [default: 0.2]
        genres: Train and score on these genres alone
        outer: As in resolve or fit
        test_on: As in resolve or fit
        train_fraction: As in resolve or fit
        learner: `auto` chooses one in folds of the training rows. A comma list here or in a setting makes a sweep
            (tree, knn, lem2, boost, c45, linear, forest, blend, python, auto)
        cp: tree: The share of the root's errors that a split must remove [default: 0.01]
        miss_cost: tree: How many errors a missed positive row counts as; above 1 favours recall [default: 1]
        surrogates: tree: How many other features may stand in for a split's own where it is missing [default: 5 in fit
            and select if a training value is missing, else 0]
        k: knn: The number of neighbours [default: 5]; blend: As for knn [default: 5]
        weights: knn: A neighbour's vote: 1, or 1/d² with exact matches deciding alone [default: uniform] (uniform,
            inverse-square)
        scale: knn: Divide each numeric column by its training range or standard deviation [default: none]; blend: As
            for knn [default: range] (none, range, z)
        repeats: knn: Average a selection score over this many draws for tied votes [default: 1]
        rules: lem2: Which equal rows a class's rules cover: those where it leads, is alone, or occurs [default:
            majority] (majority, certain, possible)
        threshold: lem2: For majority rules: equal rows are positive when the positive share exceeds this [default: 0.5]
        cover: lem2: The share of each class's rows that its rules must cover [default: 1]
        discretize: lem2: Cut numeric columns into intervals, by equal frequency or Fayyad and Irani's MDL [default:
            none] (none, frequency, mdl)
        intervals: lem2: The most intervals for --discretize frequency [default: 5]
        trees: boost: The most rounds of boosting [default: 1000]; forest: The number of trees [default: 500]
        rate: boost: The share of each tree's correction that is applied [default: 0.05]
        leaves: boost: The most leaves in a tree [default: 31]; blend: As for boost [default: 16]
        l2: boost: The penalty that shrinks leaves with little evidence [default: 2]
        column_share: boost: The share of the columns that each tree may use (at least eight) [default: 0.4]
        patience: boost: Stop after this many rounds with no lower validation loss; 0 runs every round [default: 50]
        favour: boost: With two classes, answer positive above half the best validation F, or above one half [default:
            f1] (f1, accuracy)
        class_weight: boost, linear, forest, blend: With `balanced`, a rare class weighs as much in all as a common one
            [default: none] (none, balanced)
        confidence: c45: The confidence factor of pruning; a smaller one prunes more [default: 0.25]
        min_branch: c45: The rows that at least two branches of a split must get [default: 2]
        lambda_: linear: The strength of the penalty; `tune` chooses it in five folds of the training rows [default:
            tune]; blend: As for linear [default: tune]
        alpha: linear: The penalty's kind, from 0 for ridge to 1 for the lasso [default: 1]; blend: As for linear
            [default: 1]
        tries: forest: How many of the features a node draws to choose its split from [default: sqrt] (sqrt, third, all)
        of: blend: The learners whose answers are averaged [default: boost+forest+linear]
        rounds: blend: Its rounds of boosting [default: 300]
        estimator: python: What makes the estimator, as module:callable [default: none]
        input_as: python: A pandas frame with categories, or a matrix with one-hot levels; auto gives a frame if the
            first step encodes [default: auto] (auto, frame, matrix)
        timeout: python: The seconds after which one fit counts as hung [default: 3600]
        label_type: python: The type in which the estimator gets classes; auto is the one that they had at import
            [default: auto] (auto, bool, int, float, str)
        match: When a response mention counts as a key mention (exact, partial, head)
        singletons: What becomes of entities with one mention, on both sides (keep, drop)
        heads: Where heads come from [default: file] (file, tree)
        top: Take the first N of --features; a comma list gives a score for each number
        one_hot: Make each level of a categorical column a feature of its own, named column.level
        folds: Folds, wherever cross-validation stands in for a dev split [default: 5]
        cutoff: Call a row positive above this score; `tune`, or a bound such as 'recall>=0.9', chooses it on dev or by
            cross-validation
        one_per_group: Choose one antecedent for each anaphor: only a group's best row is positive
        importance: Measure permutation importance, with N shuffles of each column [default: 10]
        chosen_by: Runs whose results suggested the features, or `none` [default: those that chose just these features]
        """
        return self._run(Command('ablate', ('data',), ()), locals())

    def reduct(
        self,
        dataset: Value,
        *,
        all: bool = False,
        max_reducts: Value | None = None,
        johnson: bool = False,
        features: Value | None = None,
        discretize: Value | None = None,
        intervals: Value | None = None,
        genres: Value | None = None,
        **common: Unpack[Common],
    ) -> Run:
        """Find the core and a shortest set of features that keeps the positive region.

        dataset: A dataset; or a corpus, for Jia's features on Soon's training pairs
        all: List all reducts
        max_reducts: Where --all stops [default: 10000]
        johnson: Find one reduct by Johnson's heuristic: quick on any table, but perhaps not the shortest
        features: Names, or a select or reduct run [default: all]
        discretize: Cut numeric columns into intervals, by equal frequency or Fayyad and Irani's MDL [default: none]
            (none, frequency, mdl)
        intervals: The most intervals for --discretize frequency [default: 5]
        genres: For a corpus: only documents of these genres
        """
        return self._run(Command('reduct', ('dataset',), ()), locals())

    def resolve(
        self,
        corpus: Value,
        *,
        system: Value | None = None,
        features: Value | None = None,
        pairs: Value | None = None,
        vectors: Value | None = None,
        misc: Value | None = None,
        use: Value | None = None,
        without: Value | None = None,
        reduct: bool = False,
        hide: Value | None = None,
        link: Value | None = None,
        link_above: Value | None = None,
        window: Value | None = None,
        min_accuracy: Value | None = None,
        mentions: Value | None = None,
        mention_above: Value | None = None,
        zeros: Value | None = None,
        zero_above: Value | None = None,
        genres: Value | None = None,
        on: Value | None = None,
        outer: Value | None = None,
        hold_out: Value | None = None,
        test_on: Value | None = None,
        train_fraction: Value | None = None,
        out: Value | None = None,
        dev_out: Value | None = None,
        learner: Value | Estimator | None = None,
        cp: Value | None = None,
        miss_cost: Value | None = None,
        surrogates: Value | None = None,
        k: Value | None = None,
        weights: Value | None = None,
        scale: Value | None = None,
        repeats: Value | None = None,
        rules: Value | None = None,
        threshold: Value | None = None,
        cover: Value | None = None,
        discretize: Value | None = None,
        intervals: Value | None = None,
        trees: Value | None = None,
        rate: Value | None = None,
        leaves: Value | None = None,
        l2: Value | None = None,
        column_share: Value | None = None,
        patience: Value | None = None,
        favour: Value | None = None,
        class_weight: Value | None = None,
        confidence: Value | None = None,
        min_branch: Value | None = None,
        lambda_: Value | None = None,
        alpha: Value | None = None,
        tries: Value | None = None,
        of: Value | None = None,
        rounds: Value | None = None,
        estimator: Value | Estimator | None = None,
        input_as: Value | None = None,
        timeout: Value | None = None,
        label_type: Value | None = None,
        match: Value | None = None,
        singletons: Value | None = None,
        heads: Value | None = None,
        **common: Unpack[Common],
    ) -> Run:
        """Train a resolver, and link and score the dev and test documents.

        corpus: With a comma list, one resolver learns from them all and is tested on each
        system: A published system, or a baseline; other flags change its parts (soon, jia, yang, zhang, heads)
        features: The pairs and their features [default: rich] (pronoun, soon, rich)
        pairs: Train and link on a dataset extracted from this corpus, which may have columns of your own
        vectors: Word vectors from `embed` or `import-vectors`, which add the feature group `vectors`
        misc: Attributes of words in CoNLL-U's MISC column, levels or numbers, which add the feature group `own`
        use: Only these features, groups or globs (see `features`), or those of a select or reduct run
        without: All but these features, groups or globs
        reduct: Of Soon's features, keep those in a shortest reduct of the training pairs
        hide: Blank these layers of the input before anything reads it, in training and in apply (lemmas, pos, feats,
            syntax, speakers)
        link: How a mention chooses [default: closest on Soon's pairs, else entity with boost and best without]
            (closest, best, entity)
        link_above: Link above this score [default: 0.38 where boost ranks, else as the learner classes]
        window: For Soon's features and Yang's system: how many mentions back to look [default: 200]
        min_accuracy: For Yang's and Zhang's systems: the least training accuracy of a clause [default: 0.5]
        mentions: Where the mentions come from [default: gold] (gold, detect, spans)
        mention_above: The least score of a detected mention [default: 0.5; with vectors, 0.2; with --zeros predict,
            0.2]
        zeros: Where the empty nodes of dropped pronouns come from [default: given] (given, predict)
        zero_above: The least score of a predicted zero [default: 0.2]
        genres: Train and score on these genres alone
        on: The last split that is scored [default: test] (dev, test, cv)
        outer: Also score each training document by a resolver that never saw it, in N folds that are balanced by genre
            [default: none; 5 with --on cv]
        hold_out: Be one fold of --outer
        test_on: Take the test documents from another corpus: its test split, or else all of it. With a comma list, the
            score is their mean
        train_fraction: Train on nested samples of the documents; a comma list makes a learning curve
        out: The test documents with the predicted coreference, in their own format
        dev_out: The same for the dev documents
        learner: `auto` chooses one in folds of the training rows. A comma list here or in a setting makes a sweep
            (tree, knn, lem2, boost, c45, linear, forest, blend, python, auto)
        cp: tree: The share of the root's errors that a split must remove [default: 0.01]
        miss_cost: tree: How many errors a missed positive row counts as; above 1 favours recall [default: 1]
        surrogates: tree: How many other features may stand in for a split's own where it is missing [default: 5 in fit
            and select if a training value is missing, else 0]
        k: knn: The number of neighbours [default: 5]; blend: As for knn [default: 5]
        weights: knn: A neighbour's vote: 1, or 1/d² with exact matches deciding alone [default: uniform] (uniform,
            inverse-square)
        scale: knn: Divide each numeric column by its training range or standard deviation [default: none]; blend: As
            for knn [default: range] (none, range, z)
        repeats: knn: Average a selection score over this many draws for tied votes [default: 1]
        rules: lem2: Which equal rows a class's rules cover: those where it leads, is alone, or occurs [default:
            majority] (majority, certain, possible)
        threshold: lem2: For majority rules: equal rows are positive when the positive share exceeds this [default: 0.5]
        cover: lem2: The share of each class's rows that its rules must cover [default: 1]
        discretize: lem2: Cut numeric columns into intervals, by equal frequency or Fayyad and Irani's MDL [default:
            none] (none, frequency, mdl)
        intervals: lem2: The most intervals for --discretize frequency [default: 5]
        trees: boost: The most rounds of boosting [default: 1000]; forest: The number of trees [default: 500]
        rate: boost: The share of each tree's correction that is applied [default: 0.05]
        leaves: boost: The most leaves in a tree [default: 31]; blend: As for boost [default: 16]
        l2: boost: The penalty that shrinks leaves with little evidence [default: 2]
        column_share: boost: The share of the columns that each tree may use (at least eight) [default: 0.4]
        patience: boost: Stop after this many rounds with no lower validation loss; 0 runs every round [default: 50]
        favour: boost: With two classes, answer positive above half the best validation F, or above one half [default:
            f1] (f1, accuracy)
        class_weight: boost, linear, forest, blend: With `balanced`, a rare class weighs as much in all as a common one
            [default: none] (none, balanced)
        confidence: c45: The confidence factor of pruning; a smaller one prunes more [default: 0.25]
        min_branch: c45: The rows that at least two branches of a split must get [default: 2]
        lambda_: linear: The strength of the penalty; `tune` chooses it in five folds of the training rows [default:
            tune]; blend: As for linear [default: tune]
        alpha: linear: The penalty's kind, from 0 for ridge to 1 for the lasso [default: 1]; blend: As for linear
            [default: 1]
        tries: forest: How many of the features a node draws to choose its split from [default: sqrt] (sqrt, third, all)
        of: blend: The learners whose answers are averaged [default: boost+forest+linear]
        rounds: blend: Its rounds of boosting [default: 300]
        estimator: python: What makes the estimator, as module:callable [default: none]
        input_as: python: A pandas frame with categories, or a matrix with one-hot levels; auto gives a frame if the
            first step encodes [default: auto] (auto, frame, matrix)
        timeout: python: The seconds after which one fit counts as hung [default: 3600]
        label_type: python: The type in which the estimator gets classes; auto is the one that they had at import
            [default: auto] (auto, bool, int, float, str)
        match: When a response mention counts as a key mention (exact, partial, head)
        singletons: What becomes of entities with one mention, on both sides (keep, drop)
        heads: Where heads come from [default: file] (file, tree)
        """
        return self._run(Command('resolve', ('corpus',), ()), locals())

    def features(
        self,
        set: Value,
        *,
        vectors: bool = False,
        **common: Unpack[Printing],
    ) -> Result:
        """List a set of pair features, with their groups, meanings and values.

        set: The set (pronoun, soon, rich)
        vectors: Also list the group that word vectors add
        """
        return self._result(Command('features', ('set',), ()), locals())

    def extract(
        self,
        corpus: Value,
        *,
        features: Value,
        vectors: Value | None = None,
        as_: Value,
        window: Value | None = None,
        **common: Unpack[Printing],
    ) -> Result:
        """Make a dataset of mention pairs from a corpus.

        corpus: The corpus's name
        features: The pairs and their features (pronoun, soon, rich)
        vectors: For pronoun and rich: add the columns of these word vectors (see `embed`)
        as_: The new dataset's name
        window: For soon: how many mentions back the dev and test pairs reach [default: 200]
        """
        return self._result(Command('extract', ('corpus',), ()), locals())

    def embed(
        self,
        corpora: Value,
        *,
        as_: Value,
        model: Value | None = None,
        layers: Value | None = None,
        precision: Value | None = None,
        **common: Unpack[Printing],
    ) -> Result:
        """Run a pretrained encoder over corpora, and store a vector for each word.

        corpora: Give every corpus that one run will train or test on
        as_: The name of the vectors
        model: A BERT, RoBERTa or XLM-R model: its Hugging Face id, or its folder [default: FacebookAI/roberta-base]
        layers: Up to four layers to keep [default: the first, and those at 2/3 and 5/6 of the depth]
        precision: The arithmetic of the large products [default: int8] (float, int8)
        """
        return self._result(Command('embed', ('corpora',), ('corpora',)), locals())

    def import_vectors(
        self,
        name: Value,
        file: Value,
        *,
        corpus: Value,
        **common: Unpack[Printing],
    ) -> Result:
        """Store word vectors that another tool made.

        name: The name of the vectors
        file: A safetensors file with a tensor for each document id, of words by dimensions
        corpus: The corpus whose words they are; repeat it for several
        """
        return self._result(Command('import-vectors', ('name', 'file'), ('corpus',)), locals())

    def score(
        self,
        key: Value,
        response: Value | None = None,
        *,
        average: Value | None = None,
        encoding: Value | None = None,
        clusters_key: Value | None = None,
        match: Value | None = None,
        singletons: Value | None = None,
        heads: Value | None = None,
        **common: Unpack[Common],
    ) -> Run:
        """Score a response against a key, or a run again: MUC, B³, CEAF, BLANC, LEA and the CoNLL mean.

        key: The gold documents; or, alone, a run whose chains are scored again
        response: The same documents, with a system's coreference
        average: How the scores of a folder add up [default: files, if they are CoNLL-U and are named for languages or
            all have several documents; else documents] (files, documents)
        encoding: Such as windows-1250 or gbk [default: UTF-8, or as a byte-order mark says]
        clusters_key: In JSON, the key of the chains. Beside gold documents, it is for the response alone [default: that
            of the file's layout]
        match: When a response mention counts as a key mention (exact, partial, head)
        singletons: What becomes of entities with one mention, on both sides (keep, drop)
        heads: Where heads come from [default: file] (file, tree)
        """
        return self._run(Command('score', ('key', 'response'), ()), locals())

    def errors(
        self,
        run: Value,
        *,
        by: Value | None = None,
        split: Value | None = None,
        **common: Unpack[Printing],
    ) -> Result:
        """Count the errors in a run's chains by type, with what each type costs in CoNLL.

        run: A resolve, apply or score run
        by: Count the outcomes of the mentions' links instead, for each value of this (kind, distance, size, genre,
            document, corpus)
        split: The documents [default: test, else cv, else dev] (train, dev, cv, test)
        """
        return self._result(Command('errors', ('run',), ()), locals())

    def apply(
        self,
        run: Value,
        input: Table,
        *,
        out: Value | None = None,
        probabilities: bool = False,
        labels: Value | None = None,
        vectors: Value | None = None,
        encoder: Value | None = None,
        encoding: Value | None = None,
        separator: Value | None = None,
        quote: Value | None = None,
        decimal: Value | None = None,
        dates: Value | None = None,
        names: Value | None = None,
        header_line: Value | None = None,
        missing: Value | None = None,
        missing_only: Value | None = None,
        merge_spellings: bool = False,
        sheet: Value | None = None,
        transpose: bool = False,
        match: Value | None = None,
        singletons: Value | None = None,
        heads: Value | None = None,
        **common: Unpack[Common],
    ) -> Run:
        """Use a stored model on a new table or new documents; gold answers there are scored.

        run: A fit, select or resolve run, a .model file from `export`, or a built-in resolver: english or fiction
        input: A table, a corpus's file or folder, or plain text in .txt files
        out: The input again, with the predictions added. A table may be CSV, .parquet or .arrow. For documents, .html
            is a viewer and .csv has a row for each mention. Plain text may also be .conllu, .jsonl, or .txt with names
            in place of pronouns
        probabilities: Also write a column for each class, with its probability
        labels: A file with the labels of a table's samples, as in import
        vectors: For a run on imported vectors: a safetensors file with those of these documents
        encoder: Where the run's encoder is now, if it has moved; its weights must be the same
        encoding: Such as windows-1250 or gbk [default: UTF-8, or as a byte-order mark says]
        separator: One character, or `tab` or `space` [default: found from the file]
        quote: The mark that encloses a field, or `none` if quotation marks are text [default: found from the file]
        decimal: The decimal mark [default: found from the file] (point, comma)
        dates: Whether the day or the month comes first, or that dates are mere text [default: found from the file]
            (dmy, mdy, text)
        names: Column names for a file without a header, or a file that lists them, such as an Rseslib .hdr
        header_line: The line that holds the header [default: found from the file]
        missing: What means a missing value, besides an empty field, ? and NA
        missing_only: What means a missing value, in place of ? and NA; '' keeps both as values
        merge_spellings: Read levels that differ only in letter case or a final period as the commonest of them
        sheet: The sheet of a workbook
        transpose: Each column is a sample and each row a feature, as in a matrix of genes. A GCT file needs no flag
        match: When a response mention counts as a key mention (exact, partial, head)
        singletons: What becomes of entities with one mention, on both sides (keep, drop)
        heads: Where heads come from [default: file] (file, tree)
        """
        return self._run(Command('apply', ('run', 'input'), ()), locals())

    def explain(
        self,
        run: Value,
        *,
        split: Value | None = None,
        row: Value | None = None,
        rows: Value | None = None,
        background: Value | None = None,
        permutations: Value | None = None,
        top: Value | None = None,
        **common: Unpack[Common],
    ) -> Run:
        """Say how far each feature moves a model's predictions, and which way, by Shapley values.

        run: A fit or select run, an apply run on a table, or an explanation of one
        split: The rows whose predictions are explained; cv is for the run of one outer fold [default: test, else dev,
            else train] (train, dev, cv, test)
        row: Explain only this row, counted from 1 within its split
        rows: The most rows to explain; of more, a sample is drawn [default: 1000, and down to 100 for many features]
        background: How many training rows stand for all, and lend their values to absent features [default: 100]
        permutations: The orders of the features that are tried with each background row [default: 1]
        top: The most features that are explained singly; the others count as one [default: 200]
        """
        return self._run(Command('explain', ('run',), ()), locals())

    def predict(
        self,
        run: Value,
        input: Table,
        *,
        out: Value,
        probabilities: bool = False,
        encoding: Value | None = None,
        separator: Value | None = None,
        quote: Value | None = None,
        decimal: Value | None = None,
        dates: Value | None = None,
        names: Value | None = None,
        header_line: Value | None = None,
        missing: Value | None = None,
        missing_only: Value | None = None,
        merge_spellings: bool = False,
        sheet: Value | None = None,
        transpose: bool = False,
        **common: Unpack[Printing],
    ) -> Result:
        """Write a stored model's predictions for a table, and record nothing.

        run: A fit or select run, or a .model file from `export`
        input: A table
        out: The table again, with the predictions added: CSV, .parquet or .arrow
        probabilities: Also write a column for each class, with its probability
        encoding: Such as windows-1250 or gbk [default: UTF-8, or as a byte-order mark says]
        separator: One character, or `tab` or `space` [default: found from the file]
        quote: The mark that encloses a field, or `none` if quotation marks are text [default: found from the file]
        decimal: The decimal mark [default: found from the file] (point, comma)
        dates: Whether the day or the month comes first, or that dates are mere text [default: found from the file]
            (dmy, mdy, text)
        names: Column names for a file without a header, or a file that lists them, such as an Rseslib .hdr
        header_line: The line that holds the header [default: found from the file]
        missing: What means a missing value, besides an empty field, ? and NA
        missing_only: What means a missing value, in place of ? and NA; '' keeps both as values
        merge_spellings: Read levels that differ only in letter case or a final period as the commonest of them
        sheet: The sheet of a workbook
        transpose: Each column is a sample and each row a feature, as in a matrix of genes. A GCT file needs no flag
        """
        return self._result(Command('predict', ('run', 'input'), ()), locals())

    def bootstrap(
        self,
        run: Value,
        *,
        size: Value | None = None,
        metric: Value | None = None,
        reps: Value | None = None,
        level: Value | None = None,
        unit: Value | None = None,
        split: Value | None = None,
        **common: Unpack[Common],
    ) -> Run:
        """Put an interval on a run's score.

        size: How many units each replicate draws [default: all]
        metric: The score; `bootstrap` also takes a comma list [default: f1; rmse for regression; conll_f for chains]
        reps: How many times to resample [default: 10000]
        level: The interval's confidence [default: 0.95]
        unit: What is drawn [default: the largest that the data has] (row, group, document, block)
        split: Where the score was measured [default: test, else cv, else dev] (train, dev, cv, test)
        """
        return self._run(Command('bootstrap', ('run',), ()), locals())

    def compare(
        self,
        runs: Value,
        *,
        metric: Value | None = None,
        reps: Value | None = None,
        level: Value | None = None,
        unit: Value | None = None,
        split: Value | None = None,
        **common: Unpack[Common],
    ) -> Run:
        """Show what differs between runs, with paired bootstrap intervals and p-values.

        metric: The score; `bootstrap` also takes a comma list [default: f1; rmse for regression; conll_f for chains]
        reps: How many times to resample [default: 10000]
        level: The interval's confidence [default: 0.95]
        unit: What is drawn [default: the largest that the data has] (row, group, document, block)
        split: Where the score was measured [default: test, else cv, else dev] (train, dev, cv, test)
        """
        return self._run(Command('compare', ('runs',), ('runs',)), locals())

    def benchmark(
        self,
        data: Value,
        *,
        method: Value,
        metric: Value | None = None,
        outer: Value | None = None,
        repeats: Value | None = None,
        against: Value | None = None,
        **common: Unpack[Common],
    ) -> Run:
        """Compare methods on several datasets or corpora, with ranks and tests.

        data: A comma list
        method: A name, and a fit, select or resolve with its flags; repeat it for each method
        metric: It also steers each method that has none of its own [default: f1, rmse or conll_f]
        outer: Score in N stratified folds of the training split, which keep groups and documents whole [default: on the
            test split]
        repeats: Do it all N times, each with the next seed and so with other folds [default: 1]
        against: Test each method against this one alone, which needs fewer datasets [default: test all pairs]
        """
        return self._run(Command('benchmark', ('data',), ('method',)), locals())

    def evaluate(
        self,
        file: Table,
        *,
        gold: Value,
        predicted: Value | None = None,
        score: Value | None = None,
        task: Value | None = None,
        positive: Value | None = None,
        group: Value | None = None,
        document: Value | None = None,
        weight: Value | None = None,
        encoding: Value | None = None,
        separator: Value | None = None,
        quote: Value | None = None,
        decimal: Value | None = None,
        dates: Value | None = None,
        names: Value | None = None,
        header_line: Value | None = None,
        missing: Value | None = None,
        missing_only: Value | None = None,
        merge_spellings: bool = False,
        sheet: Value | None = None,
        transpose: bool = False,
        **common: Unpack[Common],
    ) -> Run:
        """Record another tool's predictions as a run.

        file: A table with a row for each prediction
        gold: The true classes or numbers
        predicted: The tool's answers
        score: Its score for the positive class; without --predicted, a probability is positive above 0.5
        task: Whether the gold column holds classes or numbers [default: as for import] (classification, regression)
        positive: The class that F is taken of [default: as for import]
        group: Marks rows that belong together, which a bootstrap draws as one
        document: Marks a larger unit than the group
        weight: How many rows each counts as
        encoding: Such as windows-1250 or gbk [default: UTF-8, or as a byte-order mark says]
        separator: One character, or `tab` or `space` [default: found from the file]
        quote: The mark that encloses a field, or `none` if quotation marks are text [default: found from the file]
        decimal: The decimal mark [default: found from the file] (point, comma)
        dates: Whether the day or the month comes first, or that dates are mere text [default: found from the file]
            (dmy, mdy, text)
        names: Column names for a file without a header, or a file that lists them, such as an Rseslib .hdr
        header_line: The line that holds the header [default: found from the file]
        missing: What means a missing value, besides an empty field, ? and NA
        missing_only: What means a missing value, in place of ? and NA; '' keeps both as values
        merge_spellings: Read levels that differ only in letter case or a final period as the commonest of them
        sheet: The sheet of a workbook
        transpose: Each column is a sample and each row a feature, as in a matrix of genes. A GCT file needs no flag
        """
        return self._run(Command('evaluate', ('file',), ()), locals())

    def study_dusek(
        self,
        dataset: Value,
        *,
        on: Value | None = None,
        pool: Value | None = None,
        start: Value | None = None,
        k: Value | None = None,
        cp: Value | None = None,
        repeats: Value | None = None,
        **common: Unpack[Common],
    ) -> Run:
        """Dušek's feature selection for kNN and decision trees.

        dataset: The dataset's name
        on: Where candidates are scored [default: test as in the paper, and beside it dev or cv] (dev, cv, test)
        pool: The greedy searches' features [default: the paper's 13]
        start: The start set of the greedy kNN search [default: clause_dist,cand_ord]
        k: The neighbourhood sizes [default: 1,3,5,7,9,10]
        cp: The trees' complexity parameters [default: 0.05,0.01,0.005,0.001,0.0005]
        repeats: How many draws of kNN's tied votes are averaged [default: 5]
        """
        return self._run(Command('study dusek', ('dataset',), ()), locals())

    def study_jia(
        self,
        corpus: Value,
        *,
        by_genre: bool = False,
        genres: Value | None = None,
        on: Value | None = None,
        outer: Value | None = None,
        threshold: Value | None = None,
        **common: Unpack[Common],
    ) -> Run:
        """Jia's rough-set resolver, beside Soon's, Yang's and Zhang's systems.

        corpus: The corpus's name
        by_genre: Repeat the study for groups of genres: three groups for GUM's, else one for each genre
        genres: Groups of your own, which imply --by-genre
        on: Where the systems are compared: on the test split, or in folds of the training documents [default: cv with
            genres or --outer, and else test] (test, cv)
        outer: How many folds [default: 5, or as many as the smallest group can fill]
        threshold: That of every LEM2 system with majority rules [default: 0.3, as in resolve --system jia]
        """
        return self._run(Command('study jia', ('corpus',), ()), locals())

    def runs(
        self,
        *,
        dataset: Value | None = None,
        kind: Value | None = None,
        learner: Value | Estimator | None = None,
        search: Value | SupportsSelection | None = None,
        tag: Value | None = None,
        status: Value | None = None,
        metric: Value | None = None,
        at_least: Value | None = None,
        since: Value | None = None,
        until: Value | None = None,
        note: Value | None = None,
        parent: Value | None = None,
        all: bool = False,
        sort: Value | None = None,
        **common: Unpack[Common],
    ) -> DataFrame:
        """List runs, newest first, with a sweep's or study's children folded.

        dataset: Only runs on this dataset or corpus
        kind: Only this command's runs, children too
        learner: Only runs of this learner, children too (tree, knn, lem2, boost, c45, linear, forest, blend, python,
            auto)
        search: Only runs of this search, children too (ranked, greedy, backward, floating, auto, lasso, rfe, boruta,
            discover, python)
        tag: Only runs that have all these tags, children too
        status: Only runs in this state (running, done, failed, interrupted)
        metric: The metric to show, sort and filter by [default: f1, conll_f or rmse]
        at_least: Only runs whose metric is at least this good, children too
        since: Only runs from this day on (UTC), or of this age at most: 2026-03-01, `yesterday`, 2h, 3d
        until: Only runs up to this day, or of this age at least
        note: Only runs whose note holds this text, children too
        parent: Only the children of this run
        all: Unfold children
        sort: By `metric`, children are unfolded (id, date, dataset, kind, status, metric, seconds, note)
        """
        return self._frame(Command('runs', (), ()), locals())

    def show(
        self,
        run: Value,
        *,
        all: bool = False,
        table: Value | None = None,
        by: Value | None = None,
        split: Value | None = None,
        **common: Unpack[Printing],
    ) -> Result:
        """Show a run's answer or, with --all, all its results and the command that made it.

        run: Any run
        all: Print every table, and the command. Any other format than `table` always does
        table: Print one table: a study's by its number in the paper, any by its name or place
        by: Break the score down by a column, or by genre, document or corpus. A terminal gets many numbers as
            quartiles, unless you add --all
        split: The split to break down [default: test, else cv, else dev] (train, dev, cv, test)
        """
        return self._result(Command('show', ('run',), ()), locals())

    def steps(
        self,
        run: Value,
        *,
        accepted: bool = False,
        **common: Unpack[Common],
    ) -> DataFrame:
        """List every candidate that a search tried.

        run: A select run
        accepted: Only the steps that were taken
        """
        return self._frame(Command('steps', ('run',), ()), locals())

    def model(
        self,
        run: Value,
        **common: Unpack[Printing],
    ) -> Result:
        """Print a run's tree, rules, coefficients or summary.

        run: A fit, select or resolve run
        """
        return self._result(Command('model', ('run',), ()), locals())

    def predictions(
        self,
        run: Value,
        *,
        split: Value | None = None,
        errors: bool = False,
        where: Value | None = None,
        columns: Value | None = None,
        probabilities: bool = False,
        **common: Unpack[Common],
    ) -> DataFrame:
        """List a run's predictions in file order; pairs and mentions are shown in context.

        run: For a comparison of chains, the mentions that only some of its runs get right are listed
        split: The rows or documents [default: test, else cv, dev or train] (train, dev, cv, test)
        errors: Only the mistakes
        where: SQL over gold, predicted, score and any column of the dataset
        columns: Further columns of the dataset to show
        probabilities: Add a column for each class, with its probability
        """
        return self._frame(Command('predictions', ('run',), ()), locals())

    def name(
        self,
        run: Value,
        text: Value,
        **common: Unpack[Printing],
    ) -> Result:
        """Name a run: @NAME then stands for it, and tables and figures call it so.

        text: An empty one removes the name
        """
        return self._result(Command('name', ('run', 'text'), ('text',)), locals())

    def tag(
        self,
        run: Value,
        tags: Value,
        *,
        remove: bool = False,
        **common: Unpack[Printing],
    ) -> Result:
        """Tag a run, so that `runs --tag` finds it.

        remove: Take these tags off
        """
        return self._result(Command('tag', ('run', 'tags'), ()), locals())

    def note(
        self,
        run: Value,
        text: Value,
        *,
        append: bool = False,
        **common: Unpack[Printing],
    ) -> Result:
        """Write a note on a run; `show` keeps the earlier ones.

        text: An empty one removes all the run's notes
        append: Add to the present note
        """
        return self._result(Command('note', ('run', 'text'), ('text',)), locals())

    def sql(
        self,
        words: Value,
        **common: Unpack[Common],
    ) -> DataFrame:
        """Run one read-only SQL query.

        """
        return self._frame(Command('sql', ('words',), ('words',)), locals())

    def query(
        self,
        name: Value | None = None,
        arguments: Value | None = None,
        *,
        print: bool = False,
        **common: Any,
    ) -> Result:
        """Run a named query or your own .sql file; alone, list the named ones.

        name: A name, or a file
        arguments: Values for the query's :parameters; `run` takes any RUN
        print: Print the SQL instead of running it
        """
        return self._result(Command('query', ('name', 'arguments'), ('arguments',)), locals())

    def schema(
        self,
        **common: Unpack[Printing],
    ) -> Result:
        """List the tables and columns that SQL can read.

        """
        return self._result(Command('schema', (), ()), locals())

    def table(
        self,
        runs: Value,
        *,
        metrics: Value | None = None,
        split: Value | None = None,
        plain: bool = False,
        reps: Value | None = None,
        level: Value | None = None,
        **common: Unpack[Printing],
    ) -> Result:
        """Print runs by metrics for a paper, with intervals and tests against the first.

        runs: A sweep stands for its runs
        metrics: The columns [default: the usual ones for the first run]
        split: Where the scores were measured [default: test, else cv, else dev] (train, dev, cv, test)
        plain: Leave out the intervals and the tests
        reps: How many times to resample [default: 10000]
        level: The intervals' confidence [default: 0.95]
        """
        return self._result(Command('table', ('runs',), ('runs',)), locals())

    def plot(
        self,
        run: Value,
        *,
        out: Value | None = None,
        figure: Value | None = None,
        document: Value | None = None,
        feature: Value | None = None,
        row: Value | None = None,
        title: Value | None = None,
        no_title: bool = False,
        width: Value | None = None,
        **common: Unpack[Printing],
    ) -> Result:
        """Draw one of a run's figures in the terminal, or write it as SVG, PDF or PNG.

        run: Any run that has a figure
        out: The picture; its ending gives the format [default: the terminal]
        figure: Such as path, tree, roc, coefficients, ranks or chains [default: the run's main figure]
        document: The document whose chains are drawn [default: the first]
        feature: Of an explain run: draw how this feature's contribution depends on its value
        row: Of an explain run: draw the contributions in this row
        title: In place of the figure's own
        no_title: Leave the title out, for a figure that gets a caption
        width: The width in print, with letters of 8 points: column (8cm), page (16.5cm), or such as 12cm or 3.3in
        """
        return self._result(Command('plot', ('run',), ()), locals())

    def report(
        self,
        run: Value,
        *,
        out: Value,
        **common: Unpack[Printing],
    ) -> Result:
        """Write one self-contained HTML page for a run, sweep or study; a resolver's has a viewer of its chains and
        errors.

        run: Any run
        out: The page
        """
        return self._result(Command('report', ('run',), ()), locals())

    def cite(
        self,
        run: Value,
        **common: Unpack[Printing],
    ) -> Result:
        """Print what identifies a result: UUID, digest, data hash, version and command.

        run: A finished run
        """
        return self._result(Command('cite', ('run',), ()), locals())

    def history(
        self,
        runs: Value | None = None,
        *,
        out: Value | None = None,
        **common: Unpack[Printing],
    ) -> Result:
        """Print the commands behind runs as one script, from the import on.

        runs: The runs to make again [default: every finished run]
        out: The script [default: standard output]
        """
        return self._result(Command('history', ('runs',), ('runs',)), locals())

    def reproduce(
        self,
        runs: Value | None = None,
        *,
        all: bool = False,
        **common: Unpack[Common],
    ) -> DataFrame:
        """Run again from the store alone, and compare every stored row.

        runs: Finished runs
        all: Every finished run
        """
        return self._frame(Command('reproduce', ('runs',), ('runs',)), locals())

    def bundle(
        self,
        runs: Value,
        *,
        out: Value,
        without_data: bool = False,
        with_ancestors: bool = False,
        **common: Unpack[Printing],
    ) -> Result:
        """Write a store with just these runs and what they need, for someone else to reproduce.

        runs: Finished runs
        out: A new file
        without_data: Leave out the data, and every model and name that could quote them
        with_ancestors: Also hold what the data were made from, with the rows that a subset left out
        """
        return self._result(Command('bundle', ('runs',), ('runs',)), locals())

    def resume(
        self,
        run: Value,
        **common: Unpack[Common],
    ) -> Run:
        """Finish an interrupted run, sweep or study without redoing stored work.

        """
        return self._run(Command('resume', ('run',), ()), locals())

    def merge(
        self,
        stores: Value,
        **common: Unpack[Printing],
    ) -> Result:
        """Add other stores' runs and data to this one; merging twice adds nothing.

        stores: The other stores
        """
        return self._result(Command('merge', ('stores',), ('stores',)), locals())

    def delete(
        self,
        runs: Value | None = None,
        *,
        data: Value | None = None,
        **common: Unpack[Printing],
    ) -> Result:
        """Delete runs with their children, unless another run needs them; ids are never used again.

        runs: The runs
        data: Drop a dataset's or corpus's name; its runs still reproduce
        """
        return self._result(Command('delete', ('runs',), ('runs',)), locals())

    def compact(
        self,
        **common: Unpack[Printing],
    ) -> Result:
        """Drop stored contents that nothing needs, and shrink the file.

        """
        return self._result(Command('compact', (), ()), locals())

    def backup(
        self,
        file: Value | None = None,
        *,
        out: Value | None = None,
        **common: Unpack[Printing],
    ) -> Result:
        """Copy the store to a new file, safely even while runs go on.

        out: The same, as other commands spell it
        """
        return self._result(Command('backup', ('file',), ()), locals())

    def doctor(
        self,
        **common: Unpack[Printing],
    ) -> Result:
        """Check the store's pages, schema, data, specs and digests, and show what takes the space.

        """
        return self._result(Command('doctor', (), ()), locals())
