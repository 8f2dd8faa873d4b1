//! What every operation is, and what the command line gives it.

use super::answers::Recorded;
use super::pages::page_in;
use super::workspace::Workspace;
use crate::engine::Lab;
use crate::error::Result;
use crate::render::Page;
use crate::render::charts::terminal::Screen;
use crate::render::format::Style;

/// A request, whose fields are its command's flags.
pub(crate) trait Operation: Sync {
    type Answer: Send;

    fn perform(&self, workspace: &Workspace) -> Result<Self::Answer>;

    fn page(&self, answer: Self::Answer, context: &Context) -> Result<Page>;

    /// Fits a typed request to the way in which its answer will be printed.
    fn adapt(&mut self, _context: &Context) {}
}

pub struct Context<'a> {
    pub workspace: &'a Workspace,
    /// The store, as the user named it.
    pub store_name: std::path::PathBuf,
    pub style: Style,
    /// The terminal, if a person reads the answer in one.
    pub screen: Option<Screen>,
    /// How many rows of a table will be printed, and whether the user said so.
    pub row_limit: Option<usize>,
    pub is_limit_given: bool,
}

impl Context<'_> {
    /// What pages and figures read stored results through.
    pub fn lab(&self) -> &Lab {
        self.workspace.lab()
    }

    /// The page of a run that has just been made.
    pub fn page(&self, recorded: Recorded) -> Result<Page> {
        let mut page = page_in(self.style.format, self.lab(), &recorded.run)?;
        page.warn(recorded.notes);
        Ok(page)
    }
}

/// Gives a request a `new`, which takes the fields that it cannot do without.
macro_rules! requires {
    ($request:ty { $($field:ident: $kind:ty),* }) => {
        impl $request {
            /// With the default of every other field.
            pub fn new($($field: impl Into<$kind>),*) -> Self {
                let mut request = Self::default();
                $(request.$field = $field.into();)*
                request
            }
        }
    };
}
pub(super) use requires;
