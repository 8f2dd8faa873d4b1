//! Where a mention stands: in its tree, its sentence and its text.

use std::ops::Range;

use super::{Feature, InText, Section, Single};
use crate::coref::features::analysis::{Symbol, Word};
use crate::coref::features::{Group, Values};

const SIBLINGS_SEEN: usize = 20;
/// Deeper nesting counts as this.
const DEEPEST_NESTING: usize = 4;

pub const SECTION: Section<InText> = Section {
    features: FEATURES,
    words: WORDS,
};

const FEATURES: &[Feature] = &[
    Feature::level(
        "relation",
        Group::Roles,
        "its head's relation to its parent",
        Values::RELATION,
        |mention| mention.core.word.deprel.into(),
    ),
    Feature::level(
        "parent_upos",
        Group::Roles,
        "that parent's part of speech",
        Values::UPOS,
        |mention| mention.parent().map_or("", |parent| parent.upos).into(),
    ),
    Feature::level(
        "clause_relation",
        Group::Roles,
        "the relation of its clause",
        Values::RELATION,
        |mention| mention.clause().relation.into(),
    ),
    Feature::flag(
        "predicate",
        Group::Syntax,
        "it is the predicate of a copula",
        |mention| mention.core.predicate,
    ),
    Feature::flag(
        "has_appositive",
        Group::Syntax,
        "something is in apposition to it",
        |mention| mention.syntax.child(mention.core.head, "appos").is_some(),
    ),
    Feature::flag(
        "beside_clause",
        Group::Roles,
        "its parent also governs a clause, as with a dummy it",
        |mention| mention.is_beside_clause(),
    ),
    Feature::count(
        "depth",
        Group::Roles,
        "its head's depth in the tree",
        |mention| mention.core.word.depth,
    ),
    Feature::count(
        "nesting",
        Group::Syntax,
        "how many mentions lie around it, up to four",
        |mention| {
            let mentions = &mention.interpretation.discourse.mentions;
            let around =
                std::iter::successors(mention.mention.outer, |&outer| mentions[outer].outer);
            around.take(DEEPEST_NESTING).count()
        },
    ),
    Feature::count(
        "position",
        Group::Context,
        "how many words of its sentence come before it",
        |mention| mention.core.span.first() - mention.sentence().start,
    ),
    Feature::count(
        "sentence_words",
        Group::Context,
        "the length of its sentence",
        |mention| mention.sentence().len(),
    ),
    Feature::count(
        "sentence",
        Group::Context,
        "how many sentences come before its own",
        |mention| mention.core.word.sentence,
    ),
    Feature::flag(
        "in_heading",
        Group::Context,
        "its sentence does not end in punctuation",
        |mention| mention.sentence_end().upos != "PUNCT",
    ),
    Feature::flag(
        "quoted",
        Group::Speakers,
        "it is within quotation marks",
        |mention| mention.mention.setting.is_quoted,
    ),
    Feature::count(
        "participants",
        Group::Speakers,
        "how many of its speaker and its addressee are known",
        |mention| {
            let setting = &mention.mention.setting;
            usize::from(setting.speaker.is_some()) + usize::from(setting.addressee.is_some())
        },
    ),
    Feature::count(
        "head_earlier",
        Group::Strings,
        "how many earlier mentions have its head",
        |mention| mention.mention.same_head.earlier,
    ),
    Feature::count(
        "head_later",
        Group::Strings,
        "how many later mentions have its head",
        |mention| mention.mention.same_head.later,
    ),
    Feature::count(
        "head_gap",
        Group::Strings,
        "how many mentions back its head last occurs, or 0",
        |mention| mention.at - mention.mention.same_head.previous.unwrap_or(mention.at),
    ),
    Feature::count(
        "string_earlier",
        Group::Strings,
        "how many earlier mentions have its words",
        |mention| mention.mention.same_string.earlier,
    ),
    Feature::count(
        "string_later",
        Group::Strings,
        "how many later mentions have its words",
        |mention| mention.mention.same_string.later,
    ),
];

const WORDS: &[Single] = &[
    Single::new(
        "before",
        "The lemma before a mention",
        &["same_word_before"],
        |mention| Some(lemma(mention.before(1))),
    ),
    Single::new(
        "before_two",
        "The two lemmas before it",
        &["same_word_before"],
        |mention| Some(lemma(mention.before(1)).and(lemma(mention.before(2)))),
    ),
    Single::new(
        "governor_form",
        "The parent's XPOS tag, with the relation",
        &["*_parent_upos", "*_relation"],
        |mention| {
            let tag = mention.parent().map_or("", |parent| parent.xpos);
            Some(Symbol::of(tag).and_text(mention.core.word.relation))
        },
    ),
    Single::new(
        "auxiliary",
        "The parent's auxiliary",
        &["same_governor"],
        |mention| {
            let parent = mention.core.word.parent;
            Some(lemma(
                parent.and_then(|parent| mention.syntax.child(parent, "aux")),
            ))
        },
    ),
    Single::new(
        "subordinator",
        "The word that introduces the clause",
        &["same_governor", "*_clause_relation"],
        |mention| {
            Some(lemma(
                mention.syntax.child(mention.core.word.clause, "mark"),
            ))
        },
    ),
    Single::new(
        "reporting_verb",
        "The verb of which the clause is a complement",
        &["same_governor", "*_clause_relation"],
        |mention| {
            let governor = mention.syntax.parent(mention.core.word.clause);
            Some(lemma(
                governor.filter(|_| mention.clause().relation == "ccomp"),
            ))
        },
    ),
    Single::new(
        "after",
        "The lemma after a mention",
        &["same_word_after"],
        |mention| Some(lemma(mention.after())),
    ),
    Single::new(
        "tags_around",
        "The parts of speech on either side of it",
        &["same_word_before", "same_word_after"],
        |mention| {
            let [before, after] =
                [mention.before(1), mention.after()].map(|word| word.map_or("", |word| word.upos));
            Some(Symbol::of(before).and_text(after))
        },
    ),
    Single::new(
        "role",
        "The parent's lemma, with the relation",
        &["same_governor", "*_relation"],
        |mention| Some(lemma(mention.parent()).and_text(mention.core.word.relation)),
    ),
    Single::new(
        "preposition",
        "A mention's preposition",
        &["same_governor", "*_relation"],
        |mention| Some(lemma(mention.syntax.child(mention.core.head, "case"))),
    ),
    Single::new(
        "sentence_end",
        "The last word of the sentence",
        &["same_word_after", "*_in_heading"],
        |mention| Some(mention.sentence_end().form_symbol),
    ),
];

fn lemma(word: Option<&Word>) -> Symbol {
    word.map(|word| word.lemma_symbol).unwrap_or_default()
}

impl<'a> InText<'a> {
    pub fn parent(&self) -> Option<&'a Word<'a>> {
        self.syntax.parent(self.core.head)
    }

    /// The head of its clause.
    fn clause(&self) -> &'a Word<'a> {
        &self.syntax.words[self.core.word.clause]
    }

    fn sentence(&self) -> &'a Range<usize> {
        &self.syntax.text.sentences()[self.core.word.sentence].nodes
    }

    fn sentence_end(&self) -> &'a Word<'a> {
        &self.syntax.words[self.sentence().end - 1]
    }

    fn in_sentence(&self, node: usize) -> Option<&'a Word<'a>> {
        self.sentence()
            .contains(&node)
            .then(|| &self.syntax.words[node])
    }

    fn before(&self, words: usize) -> Option<&'a Word<'a>> {
        self.in_sentence(self.core.span.first().checked_sub(words)?)
    }

    fn after(&self) -> Option<&'a Word<'a>> {
        self.in_sentence(self.core.span.last() + 1)
    }

    fn is_beside_clause(&self) -> bool {
        self.core.word.parent.is_some_and(|parent| {
            let mut siblings = self.syntax.children(parent).take(SIBLINGS_SEEN);
            siblings.any(|sibling| matches!(sibling.relation, "csubj" | "ccomp" | "xcomp"))
        })
    }
}
