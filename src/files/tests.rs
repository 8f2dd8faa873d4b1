use std::fs;

use super::*;

fn names_in(folder: &Path) -> Vec<String> {
    let entries = folder.read_dir().unwrap();
    let mut names: Vec<String> = entries
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

#[cfg(unix)]
#[test]
fn an_open_stores_files_are_refused_under_any_name_until_it_closes() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    fs::write(path("lab.db"), "").unwrap();
    fs::write(path("lab.db-shm"), "").unwrap();
    fs::hard_link(path("lab.db-shm"), path("hard.csv")).unwrap();
    std::os::unix::fs::symlink("lab.db", path("soft.csv")).unwrap();
    std::os::unix::fs::symlink("lab.db-wal", path("dangling.csv")).unwrap();
    let store = ProtectedStore::new(&path("lab.db"));
    for name in ["hard.csv", "soft.csv", "dangling.csv", "lab.db-lock-1f"] {
        let refusal = open(&path(name)).unwrap_err().to_string();
        assert!(refusal.contains("store itself"), "{refusal}");
        assert!(Output::new(&path(name), &[]).is_err(), "{name}");
    }
    assert!(write_new_file(&path("lab.db-journal"), |_| Ok(())).is_err());
    drop(store);
    assert!(open(&path("hard.csv")).is_ok());
}

#[test]
fn an_input_is_no_output_even_inside_a_folder() {
    let folder = tempfile::tempdir().unwrap();
    let gold = folder.path().join("inner/gold.conllu");
    fs::create_dir(folder_of(&gold)).unwrap();
    fs::write(&gold, "gold").unwrap();
    assert!(Output::new(&gold, &[&gold]).is_err());
    assert!(Output::new(&gold, &[folder.path()]).is_err());
    assert!(Output::new(&folder.path().join("new.conllu"), &[folder.path()]).is_ok());
}

#[cfg(unix)]
#[test]
fn writing_through_a_link_keeps_the_link_and_the_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let (file, link) = (folder.path().join("file"), folder.path().join("link"));
    fs::write(&file, "old").unwrap();
    fs::set_permissions(&file, PermissionsExt::from_mode(0o600)).unwrap();
    symlink("file", &link).unwrap();
    Output::new(&link, &[]).unwrap().write("new").unwrap();
    assert_eq!(fs::read_to_string(&file).unwrap(), "new");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(names_in(folder.path()), ["file", "link"]);
}

#[test]
fn only_the_drafts_of_dead_processes_are_removed() {
    let folder = tempfile::tempdir().unwrap();
    let dead = folder.path().join(".coreflab-dead.part");
    fs::create_dir(&dead).unwrap();
    fs::write(dead.join("lease"), "\n").unwrap();
    let written = write_new_file(&folder.path().join("copy"), |draft| {
        fs::write(draft, "whole").unwrap();
        remove_abandoned_drafts(folder.path());
        Ok(())
    });
    written.unwrap();
    assert_eq!(names_in(folder.path()), ["copy"]);
}
