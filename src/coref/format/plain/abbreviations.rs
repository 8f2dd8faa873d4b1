//! Common abbreviations, mostly English, which a small corpus cannot teach. The lists are in lower case, with no last stop.

/// Something always follows these.
const NEVER_LAST: &str = "mr mrs ms mx messrs mme mmes mlle prof capt lt lieut sgt cpl pvt cmdr supt insp revd msgr \
                          e.g i.e cf vs viz";
/// These may end a sentence too, as in `Baker St.`.
const ANY_CASE: &str =
    "dr drs st mt jr sr esq ph.d etc approx inc ltd corp bros dept univ ave blvd rd";
/// In lower case, these are words.
const CAPITALISED: &str =
    "gen col maj adm brig gov sen rep pres hon rev fr ft rt det co ste sra srta";
/// These are words or names unless a number follows.
const BEFORE_NUMBERS: &str = "no nos nr fig figs vol vols p pp ch chap sec art eq ca \
                              jan feb mar apr jun jul aug sep sept oct nov dec";
/// With a capital, these start a sentence and no name.
const OPENERS: &str = "he she it they we you his her its their our my the this that these those there then but and \
                       when what however";

fn lists(list: &str, word: &str) -> bool {
    list.split(' ')
        .any(|listed| listed.eq_ignore_ascii_case(word))
}

/// Whether the stop after `word` belongs to it. `following` is the text after that stop.
pub fn takes_stop(word: &str, following: &str) -> bool {
    lists(NEVER_LAST, word)
        || lists(ANY_CASE, word)
        || lists(CAPITALISED, word) && word.starts_with(char::is_uppercase)
        || lists(BEFORE_NUMBERS, word) && following.trim_start().starts_with(char::is_numeric)
}

pub fn is_never_last(word: &str) -> bool {
    // `ms.` is milliseconds too.
    word != "ms."
        && word
            .strip_suffix('.')
            .is_some_and(|stem| lists(NEVER_LAST, stem))
}

pub fn is_opener(word: &str) -> bool {
    word.starts_with(char::is_uppercase) && lists(OPENERS, word)
}
