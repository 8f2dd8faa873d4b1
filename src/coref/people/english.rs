//! The English titles, nouns and short forms by which people are told apart. Words are in lower case.

use crate::coref::entities::lists;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Gender {
    Masculine,
    Feminine,
}

/// A word before a name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Title {
    /// One spelling for all that mean the same.
    pub word: &'static str,
    pub gender: Option<Gender>,
    /// Nobody has two of those that are: `Mrs.` is not `Miss`, but a colonel is also `Mr.`
    pub is_exclusive: bool,
}

const MASCULINE: Option<Gender> = Some(Gender::Masculine);
const FEMININE: Option<Gender> = Some(Gender::Feminine);

/// Slashes join the spellings of one title.
const TITLES: [(&str, Option<Gender>, bool); 5] = [
    (
        "mr/mister/monsieur/herr/signor/señor sir lord master king",
        MASCULINE,
        true,
    ),
    (
        "mrs/madame/madam/mme/frau/signora/señora miss/mademoiselle/mlle lady queen",
        FEMININE,
        true,
    ),
    (
        "uncle father brother prince duke count earl baron squire don",
        MASCULINE,
        false,
    ),
    (
        "ms aunt/auntie mother sister princess duchess countess baroness dame widow",
        FEMININE,
        false,
    ),
    (
        "dr/doctor prof/professor capt/captain col/colonel gen/general major lt/lieutenant sgt/sergeant admiral \
         inspector judge rev/reverend bishop president senator governor cousin comrade citizen",
        None,
        false,
    ),
];

/// The titles that may go with a given name alone.
pub const BEFORE_GIVEN_NAMES: &str = "sir lord master king miss lady queen uncle father brother prince don aunt sister princess dame cousin";

const MALE: &str =
    "mr sir lord king prince duke man boy gentleman father papa son brother husband uncle nephew";
const FEMALE: &str = "mrs ms miss madam madame lady queen princess duchess woman girl mother mamma daughter sister \
    wife aunt niece widow";

/// The words in lower case that a name may have.
pub const PARTICLES: &str = "de du la le da di del van von der den bin al";

/// Each name, with those of its familiar forms that are not its first letters.
const FAMILIAR: &str = "elizabeth:lizzy,lizzie,liz,beth,betty,betsy,bess,bessie catherine:kitty,kate,katie,cathy \
    katherine:kitty,kate,katie,kathy margaret:meg,maggie,peggy,madge mary:molly,polly sarah:sally anne:annie,nan,nancy \
    ellen:nelly,nell eleanor:nelly,nell,nora frances:fanny susan:sue,susie dorothy:dolly,dot dorothea:dodo \
    rebecca:becky charlotte:lottie martha:patty amelia:emmy victoria:vicky jennifer:jenny patricia:patty,trish \
    william:bill,billy,willie robert:bob,bobby,robbie richard:dick,rick,ricky john:jack,johnny james:jim,jimmy,jem,jamie \
    henry:harry,hal,hank edward:ned,ted,teddy,eddie thomas:tom,tommy charles:charlie,charley,chuck joseph:joe,joey \
    michael:mike,mick anthony:tony andrew:andy david:dave,davy francis:frank nicholas:nick stephen:steve philip:pip \
    laurence:laurie,larry theodore:ted,teddy samuel:sammy daniel:danny frederick:freddy,freddie george:georgie";

pub fn title(word: &str) -> Option<Title> {
    TITLES.iter().find_map(|&(titles, gender, is_exclusive)| {
        let is_spelt = |spellings: &&str| spellings.split('/').any(|spelling| spelling == word);
        let word = titles.split(' ').find(is_spelt)?.split('/').next()?;
        Some(Title {
            word,
            gender,
            is_exclusive,
        })
    })
}

pub fn noun_gender(word: &str) -> Option<Gender> {
    gender_by([MALE, FEMALE], word)
}

pub fn pronoun_gender(word: &str) -> Option<Gender> {
    gender_by(["he him his himself", "she her hers herself"], word)
}

fn gender_by([masculine, feminine]: [&str; 2], word: &str) -> Option<Gender> {
    match lists(masculine, word) {
        true => MASCULINE,
        false => FEMININE.filter(|_| lists(feminine, word)),
    }
}

/// The names that `word` is a familiar form of.
pub fn full_forms(word: &str) -> impl Iterator<Item = &'static str> {
    let entries = FAMILIAR
        .split(' ')
        .filter_map(|entry| entry.split_once(':'));
    let has_word = move |forms: &str| forms.split(',').any(|form| form == word);
    entries
        .filter(move |entry| has_word(entry.1))
        .map(|entry| entry.0)
}

/// Whether one may stand for the other: as its initial, its first letters or a familiar form.
pub fn are_one_name(a: &str, b: &str) -> bool {
    let shortens = |short: &str, long: &str| {
        // `Louis` is not `Louisa`, nor is `Bennet` the `Bennets`.
        let is_start =
            long.starts_with(short) && (short.len() == 1 || long.len() > short.len() + 2);
        let is_long =
            |full: &str| full.starts_with(long) || full_forms(long).any(|its| its == full);
        is_start || full_forms(short).any(is_long)
    };
    shortens(a, b) || shortens(b, a)
}
