//! The features of an anaphor `j` and an earlier candidate `i`.

use super::meaning::{same_type, synonyms};
use super::mention::{Discourse, Mention};
use crate::coref::analysis::{Agreement, FIRST_PERSON, Symbol, Word};
use crate::coref::features::FeatureSink;

/// The most steps in the tree, and the most words between two mentions, that are spelt out as one value.
const LONGEST_PATH: usize = 4;
const LONGEST_JOINER: usize = 2;

/// How many items two sorted lists share.
pub fn shared(a: &[Symbol], b: &[Symbol]) -> usize {
    a.iter()
        .filter(|item| b.binary_search(item).is_ok())
        .count()
}

/// How the anaphor's set of words stands to the candidate's. A feature's value is the variant's number.
#[derive(Clone, Copy, PartialEq)]
pub enum SetRelation {
    BothEmpty = 0,
    OnlyAnaphorHasAny = 1,
    OnlyCandidateHasAny = 2,
    Equal = 3,
    AnaphorWithinCandidate = 4,
    CandidateWithinAnaphor = 5,
    Overlapping = 6,
    Disjoint = 7,
}

impl SetRelation {
    /// Both lists are sorted.
    pub fn of(anaphor: &[Symbol], candidate: &[Symbol]) -> Self {
        match (anaphor.len(), candidate.len(), shared(anaphor, candidate)) {
            (0, 0, _) => Self::BothEmpty,
            (_, 0, _) => Self::OnlyAnaphorHasAny,
            (0, _, _) => Self::OnlyCandidateHasAny,
            (own, other, shared) if shared == own && shared == other => Self::Equal,
            (own, _, shared) if shared == own => Self::AnaphorWithinCandidate,
            (_, other, shared) if shared == other => Self::CandidateWithinAnaphor,
            (_, _, 0) => Self::Disjoint,
            _ => Self::Overlapping,
        }
    }

    /// Whether each side has a word that the other lacks.
    pub fn is_clash(self) -> bool {
        matches!(self, Self::Overlapping | Self::Disjoint)
    }
}

fn equality<T: PartialEq>(a: Option<T>, b: Option<T>) -> usize {
    a.zip(b)
        .map_or(Agreement::Unknown, |(a, b)| Agreement::of(a == b)) as usize
}

impl Mention<'_> {
    /// Whom a first- or second-person pronoun stands for, where the file names the participants.
    pub fn party(&self) -> Option<Symbol> {
        if self.core.person == FIRST_PERSON {
            self.speaker
        } else {
            self.addressee
        }
        .filter(|_| self.core.is_participant())
    }

    pub fn is_called(&self, party: Option<Symbol>) -> bool {
        party.is_some_and(|party| self.core.whole_name == party || self.core.name.contains(&party))
    }

    pub fn is_compatible(&self, other: &Self) -> bool {
        let agrees = |a: u8, b: u8| Agreement::between(a, b) != Agreement::No;
        let (own, other) = (&self.core, &other.core);
        agrees(own.number, other.number)
            && agrees(own.gender, other.gender)
            && own.is_participant() == other.is_participant()
    }
}

impl Discourse<'_> {
    pub fn describe_pair(&self, anaphor: usize, candidate: usize, row: &mut impl FeatureSink) {
        let (j, i) = (&self.mentions[anaphor], &self.mentions[candidate]);
        self.describe_distance(anaphor, candidate, row);
        describe_strings(j, i, row);
        self.describe_agreement(j, i, row);
        describe_speakers(j, i, row);
        self.describe_syntax(j, i, row);
    }

    fn describe_distance(&self, anaphor: usize, candidate: usize, row: &mut impl FeatureSink) {
        const COUNTED: usize = 30;
        let (j, i) = (&self.mentions[anaphor], &self.mentions[candidate]);
        let rivals = || {
            self.mentions[candidate + 1..anaphor]
                .iter()
                .rev()
                .take(COUNTED)
                .filter(|other| j.is_compatible(other))
        };
        let between = |own: usize, other: usize, same: bool| if same { own - other } else { 0 };
        row.count("mention_dist", anaphor - candidate);
        row.count(
            "sent_dist",
            j.core.word.sentence.abs_diff(i.core.word.sentence),
        );
        row.count(
            "word_dist",
            j.core.span.first().saturating_sub(i.core.span.last()),
        );
        row.count("paragraph_dist", j.paragraph.abs_diff(i.paragraph));
        row.count("rivals_between", rivals().count());
        row.count(
            "subjects_between",
            rivals()
                .filter(|other| other.core.word.relation == "nsubj")
                .count(),
        );
        row.count(
            "head_rank",
            between(
                j.same_head.earlier,
                i.same_head.earlier,
                j.core.same_head(&i.core),
            ),
        );
        row.count(
            "string_rank",
            between(
                j.same_string.earlier,
                i.same_string.earlier,
                j.core.same_string(&i.core),
            ),
        );
        let repeated = self.mentions[candidate + 1..anaphor]
            .iter()
            .take(COUNTED)
            .any(|other| other.core.same_head(&i.core));
        row.flag("cand_repeated", repeated);
        // The first mention inside another is mostly its possessor or its first modifier.
        let inner = |at: usize| {
            self.mentions
                .get(at + 1)
                .filter(|next| next.outer == Some(at))
        };
        let head = |mention: Option<&Mention>| mention.map(|own| own.core.word.lemma_symbol);
        let outer = |own: &Mention| own.outer.map(|at| &self.mentions[at]);
        row.count(
            "inner_head_match",
            equality(head(inner(anaphor)), head(inner(candidate))),
        );
        row.count("outer_head_match", equality(head(outer(j)), head(outer(i))));
        row.count(
            "shared_context",
            shared(
                &self.topics[j.core.word.sentence],
                &self.topics[i.core.word.sentence],
            ),
        );
    }

    fn describe_agreement(&self, j: &Mention, i: &Mention, row: &mut impl FeatureSink) {
        row.count(
            "number_agree",
            Agreement::between(j.core.number, i.core.number) as usize,
        );
        row.count(
            "gender_agree",
            Agreement::between(j.core.gender, i.core.gender) as usize,
        );
        row.count(
            "person_agree",
            Agreement::between(j.core.person, i.core.person) as usize,
        );
        row.share("type_agree", same_type(&j.meaning.types, &i.meaning.types));
        let (fitting, all) = match (j.pronoun_class, i.pronoun_class) {
            (Some(class), None) => (i.meaning.pronouns[class], i.meaning.pronouns.iter().sum()),
            (None, Some(class)) => (j.meaning.pronouns[class], j.meaning.pronouns.iter().sum()),
            _ => (0, 0),
        };
        row.count("pronoun_votes_for", fitting as usize);
        row.count("pronoun_votes_against", (all - fitting) as usize);
        let are_full = !j.core.is_pronominal() && !i.core.is_pronominal();
        row.count(
            "synonym_votes",
            if are_full {
                self.knowledge.votes(synonyms(&j.core, &i.core)) as usize
            } else {
                0
            },
        );
        let brief = |own: &Mention| match own.core.is_pronominal() {
            true => own.core.word.lemma_symbol,
            false => {
                Symbol(own.meaning.likeliest.unwrap_or(0) as u64).and(Symbol(own.core.kind as u64))
            }
        };
        row.word("kinds", brief(j).and(brief(i)));
    }

    fn describe_syntax(&self, j: &Mention, i: &Mention, row: &mut impl FeatureSink) {
        let (syntax, own, other) = (self.syntax, j.core.word, i.core.word);
        let lemma = |word: Option<&Word>| word.map(|word| word.lemma_symbol);
        let governor = |mention: &Mention| lemma(syntax.parent(mention.core.head));
        let neighbour = |node: usize| lemma(syntax.words.get(node));
        row.count(
            "encloses",
            usize::from(i.core.span.encloses(j.core.span))
                * (1 + usize::from(i.core.head == j.core.head)),
        );
        row.flag("appositive", j.core.is_appositive_of(&i.core));
        row.flag(
            "predicative",
            j.core.is_predicate_of(&i.core) || i.core.is_predicate_of(&j.core),
        );
        row.flag(
            "siblings",
            own.parent.is_some() && own.parent == other.parent,
        );
        row.flag("same_clause", syntax.parsed && own.clause == other.clause);
        row.flag(
            "same_relation",
            syntax.parsed && own.relation == other.relation,
        );
        row.flag(
            "same_governor",
            governor(j).is_some() && governor(j) == governor(i),
        );
        row.flag("head_is_governor", governor(i) == Some(own.lemma_symbol));
        row.flag(
            "same_word_before",
            neighbour(j.core.span.first().wrapping_sub(1))
                == neighbour(i.core.span.first().wrapping_sub(1)),
        );
        row.flag(
            "same_word_after",
            neighbour(j.core.span.last() + 1) == neighbour(i.core.span.last() + 1),
        );
        let [down, up] = self.path(j.core.head, i.core.head).unwrap_or_default();
        row.count("steps_from_anaph", down);
        row.count("steps_from_cand", up);
        let relations = |head: usize, steps: usize| {
            Symbol::sequence(
                syntax
                    .ancestry(head)
                    .take(steps)
                    .map(|node| Symbol::of(syntax.words[node].relation)),
            )
            .unwrap_or_default()
        };
        let is_short = (1..=LONGEST_PATH).contains(&(down + up));
        row.word(
            "path",
            if is_short {
                relations(j.core.head, down).and(relations(i.core.head, up))
            } else {
                Symbol(0)
            },
        );
        let gap = i.core.span.last() + 1..j.core.span.first();
        let joiner = Symbol::sequence(
            gap.clone()
                .take(LONGEST_JOINER)
                .map(|node| &syntax.words[node])
                .map(|word| match word.upos {
                    "PUNCT" | "CCONJ" | "AUX" | "ADP" => word.lemma_symbol,
                    upos => Symbol::of(upos),
                }),
        );
        row.word(
            "joiner",
            joiner
                .filter(|_| gap.len() <= LONGEST_JOINER)
                .unwrap_or_default(),
        );
    }

    /// The steps from each head up to the lowest word above both.
    fn path(&self, own: usize, other: usize) -> Option<[usize; 2]> {
        let syntax = self.syntax;
        if syntax.words[own].sentence != syntax.words[other].sentence {
            return None;
        }
        let mut ancestry = syntax.ancestry(own).enumerate();
        ancestry.find_map(|(steps, node)| {
            Some([
                steps,
                syntax.ancestry(other).position(|above| above == node)?,
            ])
        })
    }
}

fn describe_strings(j: &Mention, i: &Mention, row: &mut impl FeatureSink) {
    let (own, other) = (j.core.word, i.core.word);
    let common = shared(&j.content, &i.content);
    let lemma = |word: Option<&Word>| word.map(|word| word.lemma_symbol);
    let are_full = !j.core.is_pronominal() && !i.core.is_pronominal();
    let (longer, shorter) = if own.lemma.len() > other.lemma.len() {
        (&own.lemma, &other.lemma)
    } else {
        (&other.lemma, &own.lemma)
    };
    let is_compound =
        shorter.len() > 2 && longer.len() > shorter.len() && longer.ends_with(shorter.as_str());
    let spelling = if are_full {
        2 * shared(&j.trigrams, &i.trigrams)
    } else {
        0
    };
    row.flag("exact_match", j.exact == i.exact);
    row.flag("string_match", j.core.same_string(&i.core));
    row.count(
        "head_match",
        usize::from(j.core.same_head(&i.core)) + usize::from(own.form_symbol == other.form_symbol),
    );
    row.flag("head_in_cand", i.content.contains(&own.lemma_symbol));
    row.flag("head_in_anaph", j.content.contains(&other.lemma_symbol));
    row.flag("head_compound", are_full && is_compound);
    row.share(
        "head_spelling",
        spelling as f32 / (j.trigrams.len() + i.trigrams.len()).max(1) as f32,
    );
    row.count("shared_words", common);
    row.count(
        "new_words",
        if common > 0 {
            j.content.len() - common
        } else {
            0
        },
    );
    row.count(
        "dropped_words",
        if common > 0 {
            i.content.len() - common
        } else {
            0
        },
    );
    row.count(
        "modifier_match",
        SetRelation::of(&j.modifiers, &i.modifiers) as usize,
    );
    row.count(
        "proper_match",
        SetRelation::of(&j.proper, &i.proper) as usize,
    );
    row.count(
        "numeral_match",
        SetRelation::of(&j.numbers, &i.numbers) as usize,
    );
    row.count(
        "possessor_match",
        equality(lemma(j.possessor), lemma(i.possessor)),
    );
    row.count(
        "determiner_match",
        equality(lemma(j.core.determiner), lemma(i.core.determiner)),
    );
    row.flag("alias", j.core.is_alias(&i.core));
    row.flag(
        "acronym",
        j.core.is_acronym_of(&i.core) || i.core.is_acronym_of(&j.core),
    );
}

fn describe_speakers(j: &Mention, i: &Mention, row: &mut impl FeatureSink) {
    row.count("same_speaker", equality(j.speaker, i.speaker));
    row.count("answers_speaker", equality(j.addressee, i.speaker));
    row.count("same_party", equality(j.party(), i.party()));
    row.flag(
        "names_party",
        i.is_called(j.party()) || j.is_called(i.party()),
    );
    row.count("turn_dist", j.turn.abs_diff(i.turn));
    row.count("quotes_between", j.quotation.0.abs_diff(i.quotation.0));
}
