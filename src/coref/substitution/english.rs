//! The English that it takes to put a name where a pronoun was. Words are in lower case, and have no tags.

use crate::coref::entities::lists;
use crate::coref::people::{Gender, noun_gender};

const MOST_WORDS: usize = 5;
const ARTICLES: &str = "the a an this that these those";
/// A description with one of these would mean something else in another place, or is a clause.
const UNFIT: &str = "i me my we us our you your thy he him his she her it its they them their who whom whose which what \
    no any every each some all both another either neither such many few most is are was were has have had";
const PLURALS: &str = "people men women children gentlemen police folk cattle feet teeth mice geese data media these those";
const SINGULARS: &str = "news series species gas lens canvas";

/// No noun phrase goes on with one of these after `her`.
const AFTER_OBJECT: &str = "a an the this that these those some any all no each such what which who whom whose how why \
    when whenever where whether if as because since so than though although unless until till while and or but nor \
    about above across after against along among around at before behind below beside between beyond by down during \
    for from in into like near of off on onto out over through to toward towards under up upon with within without \
    again ago alone already also always anything anywhere apart aside away enough ever everything forward here \
    instead never not nothing now often once something soon there thus today together tomorrow tonight too twice \
    yesterday yet i me my you your he him his she her it its we us our they them their herself himself myself \
    am are be been could did do does had has have is may must shall should was were would";
/// These may go with the verb or with a noun: `took her home`, `loved her very much`.
const AFTER_EITHER: &str =
    "back home very more most much less quite so still then well even just only right";
/// After these, `her` and a word may be an object and its complement: `gave her bread`, `saw her smile`.
const BEFORE_COMPLEMENT: &str = "give gives gave given giving tell tells told telling make makes made making let lets \
    letting see sees saw seen seeing hear hears heard hearing watch watched watching help helps helped helping call \
    calls called calling find finds found think thought consider considered believe believed keep keeps kept leave \
    leaves left send sends sent bring brings brought show shows showed shown offer offered ask asks asked teach taught \
    wish wished bid bade buy bought sell sold pay paid owe owed lend lent hand handed cost cause caused promise \
    promised allow allowed deny denied render rendered get gets got drive drove set want wanted assure assured";

const ADVERBS: &str = "not never just already always ever only probably really";
const PARTICIPLES: &str = "been had got gone done seen made said taken given known thought found told left heard \
    brought kept felt lost met sent written forgotten spent paid bought begun better";
const INFINITIVES: &str = "be have like love rather go do get make say see take give know think find tell leave hear \
    bring keep feel want need try ask look sit stay prefer";

/// Gender and number.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Masculine,
    Feminine,
    Neuter,
    Plural,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Plain,
    Possessive,
}

#[derive(Clone, Copy)]
pub struct Pronoun {
    pub class: Class,
    /// `her` has either.
    form: Option<Form>,
}

/// The words around a pronoun in its sentence, which are empty past its ends.
pub struct Neighbours<'a> {
    pub before: &'a str,
    pub after: [&'a str; 2],
    pub opens_phrase: bool,
}

impl Pronoun {
    /// The word may have a clitic, as `she'd` has.
    pub fn of(word: &str) -> Option<Self> {
        let (class, form) = match word.split(['\'', '’']).next()? {
            "he" | "him" => (Class::Masculine, Some(Form::Plain)),
            "his" => (Class::Masculine, Some(Form::Possessive)),
            "she" => (Class::Feminine, Some(Form::Plain)),
            "her" => (Class::Feminine, None),
            "hers" => (Class::Feminine, Some(Form::Possessive)),
            "it" => (Class::Neuter, Some(Form::Plain)),
            "its" => (Class::Neuter, Some(Form::Possessive)),
            "they" | "them" => (Class::Plural, Some(Form::Plain)),
            "their" | "theirs" => (Class::Plural, Some(Form::Possessive)),
            _ => return None,
        };
        Some(Self { class, form })
    }

    /// The form of a name in its place, unless that is in doubt or no name fits there.
    pub fn form_among(self, words: &Neighbours) -> Option<Form> {
        let [next, second] = words.after;
        let is_tag_question =
            next == "?" && ["n't", "n’t"].iter().any(|not| words.before.ends_with(not));
        let is_quantified = self.class == Class::Plural && lists("all both", next);
        if is_tag_question || is_quantified {
            return None;
        }
        let is_adverb =
            |word: &str| word.ends_with("ly") && !lists("family reply belly ally", word);
        let ends_phrase =
            |word: &str| !word.starts_with(char::is_alphanumeric) || lists(AFTER_OBJECT, word);
        match self.form {
            Some(form) => Some(form),
            // `his or her book`, `her "friend"`, `her so-called friend`
            None if lists("or /", words.before)
                || lists("or / \" “ ‘ '", next) && !ends_phrase(second) =>
            {
                None
            }
            None if next.starts_with(char::is_alphanumeric) && second == "-" => {
                words.opens_phrase.then_some(Form::Possessive)
            }
            None if ends_phrase(next) => Some(Form::Plain),
            None if next == "own" || words.opens_phrase => Some(Form::Possessive),
            None if is_adverb(next) => ends_phrase(second).then_some(Form::Plain),
            None if lists(AFTER_EITHER, next) || lists(BEFORE_COMPLEMENT, words.before) => None,
            None => Some(Form::Possessive),
        }
    }
}

impl Class {
    /// That of more than half of the pronouns.
    pub fn of_most(pronouns: impl Iterator<Item = Pronoun>) -> Option<Self> {
        let classes = Vec::from_iter(pronouns.map(|pronoun| pronoun.class));
        let has_most = |class: &Self| {
            2 * classes.iter().filter(|&other| other == class).count() > classes.len()
        };
        [Self::Masculine, Self::Feminine, Self::Neuter, Self::Plural]
            .into_iter()
            .find(has_most)
    }

    /// A singular `they` does not, since its verb would not agree with the name.
    pub fn agrees_with(self, words: &[&str], is_proper: bool) -> bool {
        let is_tail = |word: &&str| lists("of in on at for from with to", word);
        let core = &words[..1 + words[1..].iter().take_while(|word| !is_tail(word)).count()];
        let (first, head) = (core[0], core[core.len() - 1]);
        let has_plural_ending = head.ends_with('s')
            && !["ss", "us", "is"]
                .iter()
                .any(|ending| head.ends_with(ending))
            && !lists(SINGULARS, head);
        let is_joined = core.contains(&"and");
        let is_plural =
            is_joined || has_plural_ending || lists(PLURALS, head) || lists(PLURALS, first);
        let is = |gender| {
            let has = |word| noun_gender(word) == Some(gender);
            has(head) || is_proper && has(first.trim_end_matches('.'))
        };
        match self {
            // `James` and `the United States` end as plurals do.
            Self::Plural => {
                is_plural
                    && !(is_proper
                        && (is(Gender::Masculine) || is(Gender::Feminine))
                        && !has_article(words))
            }
            _ if is_joined || is_plural && !is_proper => false,
            Self::Masculine => !is(Gender::Feminine),
            Self::Feminine => !is(Gender::Masculine),
            Self::Neuter => !is(Gender::Masculine) && !is(Gender::Feminine),
        }
    }
}

fn has_article(words: &[&str]) -> bool {
    lists(ARTICLES, words[0])
}

/// Whether the words can be repeated elsewhere as they are. A bare singular, such as `dear`, cannot.
pub fn is_short_name(words: &[&str], may_be_name: bool, class: Class) -> bool {
    let is_fit = |word: &&str| {
        !lists(UNFIT, word) && (word.contains(char::is_alphanumeric) || lists("- & .", word))
    };
    let is_whole =
        may_be_name || class == Class::Plural || has_article(words) || starts_with_name(words);
    let last = words[words.len() - 1];
    words.len() <= MOST_WORDS && words.iter().all(is_fit) && is_whole && !lists("- & .", last)
}

/// As `Anna's shop` and `Tom and Mary` do.
pub fn starts_with_name(words: &[&str]) -> bool {
    let is_possessive = |word: &&str| word.ends_with("'s") || word.ends_with("’s");
    words.iter().any(is_possessive) || words.contains(&"and")
}

/// What was `a boy` is `the boy` from then on.
pub fn made_definite(name: &str) -> String {
    match name.split_once(' ') {
        Some((article, rest)) if lists("a an this that these those", article) => {
            format!("the {rest}")
        }
        _ => name.to_string(),
    }
}

/// The letters that start a text, and any clitic after them. `None` if a hyphen or a slash joins them to another word.
pub fn word_and_clitic(text: &str) -> Option<(&str, &str)> {
    let after_letters =
        |text: &'_ str| text.len() - text.trim_start_matches(char::is_alphabetic).len();
    let (word, rest) = text.split_at(after_letters(text));
    let letters_after = |marks: [char; 2]| {
        rest.strip_prefix(marks)
            .filter(|tail| after_letters(tail) > 0)
    };
    let clitic = letters_after(['\'', '’']).map_or("", |tail| {
        &rest[..rest.len() - tail.len() + after_letters(tail)]
    });
    letters_after(['-', '/'])
        .is_none()
        .then_some((word, clitic))
}

/// A clitic as it follows a name. `'s` may stay, and `'d` is told by the verb after it.
pub fn spelt_out(clitic: &str, [next, second]: [&str; 2]) -> Option<String> {
    let verb = if lists(ADVERBS, next) { second } else { next };
    let word = match &*clitic.trim_start_matches(['\'', '’']).to_lowercase() {
        "" | "s" => return Some(clitic.to_string()),
        "ll" => "will",
        "re" => "are",
        "ve" => "have",
        "d" if lists(INFINITIVES, verb) => "would",
        "d" if lists(PARTICIPLES, verb) || verb.ends_with("ed") && !verb.ends_with("eed") => "had",
        _ => return None,
    };
    Some(format!(" {word}"))
}
