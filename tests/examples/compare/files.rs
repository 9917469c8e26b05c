//! Whole folders, read into memory and written back.

use std::path::Path;
use std::{fs, io};

use spirant_tests::worlds::Files;

/// Returns the path from `folder` of each file below it, in order.
pub fn list(folder: &Path) -> io::Result<Vec<String>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if entry.file_type()?.is_dir() {
            paths.extend(list(&entry.path())?.iter().map(|below| format!("{name}/{below}")));
        } else {
            paths.push(name);
        }
    }
    paths.sort();
    Ok(paths)
}

pub fn read(folder: &Path) -> io::Result<Files> {
    let mut files = Files::new();
    for path in list(folder)? {
        let bytes = fs::read(folder.join(&path))?;
        files.push((path, bytes));
    }
    Ok(files)
}

pub fn write(folder: &Path, files: &Files) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    for (name, bytes) in files {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(path, bytes)?;
    }
    Ok(())
}
