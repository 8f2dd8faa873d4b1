//! What each column of a dataset is for.

use std::ops::Deref;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Feature,
    /// Categorical, or numeric in regression.
    Label,
    /// Rows that belong together, such as one anaphor's candidates.
    Group,
    /// A larger unit than the group.
    Document,
    /// The rows' order in time.
    Time,
    /// How many rows each counts as: numbers, none missing or negative.
    Weight,
    /// Kept and exported, and never learnt from.
    Carried,
}

const ROLES: usize = Role::Carried as usize + 1;

/// One role for each column.
///
/// A search asks for the label once or more for each candidate, so a scan would make it quadratic in the columns.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ColumnRoles {
    list: Vec<Role>,
    /// The first column of each role.
    firsts: [Option<usize>; ROLES],
}

impl ColumnRoles {
    pub fn push(&mut self, role: Role) {
        self.firsts[role as usize].get_or_insert(self.list.len());
        self.list.push(role);
    }

    /// Gives a column another role.
    pub fn set(&mut self, column: usize, role: Role) {
        let earlier = std::mem::replace(&mut self.list[column], role);
        for role in [earlier, role] {
            let first = &mut self.firsts[role as usize];
            let start = first.map_or(column, |first| first.min(column));
            *first = (start..self.list.len()).find(|&at| self.list[at] == role);
        }
    }

    pub fn first_with(&self, role: Role) -> Option<usize> {
        self.firsts[role as usize]
    }
}

impl Deref for ColumnRoles {
    type Target = [Role];

    fn deref(&self) -> &[Role] {
        &self.list
    }
}

impl<'a> IntoIterator for &'a ColumnRoles {
    type Item = &'a Role;
    type IntoIter = std::slice::Iter<'a, Role>;

    fn into_iter(self) -> Self::IntoIter {
        self.list.iter()
    }
}

impl From<Vec<Role>> for ColumnRoles {
    fn from(list: Vec<Role>) -> Self {
        let mut roles = Self::default();
        list.into_iter().for_each(|role| roles.push(role));
        roles
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_column_of_a_role_is_known() {
        let roles = ColumnRoles::from(vec![Role::Feature, Role::Label, Role::Carried]);
        let found = [Role::Label, Role::Group].map(|role| roles.first_with(role));
        assert_eq!(found, [Some(1), None]);
    }
}
