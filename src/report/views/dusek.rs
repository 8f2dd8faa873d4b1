use crate::error::Result;
pub(super) fn add(
    page: &mut crate::report::Page,
    lab: &crate::experiment::Lab,
    run: &crate::store::RunRecord,
    _: &crate::experiment::dusek::Dusek,
) -> Result<()> {
    super::sweep::add(page, lab, run)
}
