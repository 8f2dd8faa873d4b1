//! The English words that help to tell who speaks. In another language, the learnt cues work without them.

pub const NOMINATIVES: &str = "i he she";
pub const OBJECTS: &str = "me him her";
pub const POSSESSIVES: &str = "my his mine hers myself himself herself";
pub const NOT_PERSONS: &str =
    "it its itself this that there here which what we us our you your they them their";

pub const SPEECH_VERBS: &str = "said says say saying asked asks replied replies cried cries answered answers added adds \
    continued exclaimed observed returned remarked whispered shouted called muttered murmured repeated inquired enquired \
    demanded began thought told tells explained explains declared stated states wrote writes rejoined retorted responded \
    interrupted interposed resumed suggested insisted protested urged pleaded admitted agreed announced commented noted \
    argued claimed warned sighed laughed growled snapped screamed yelled roared gasped sobbed stammered ejaculated \
    pursued persisted concluded went quoth";
