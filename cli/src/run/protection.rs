//! No output takes the place of an input, or of another output.

use std::path::{Path, PathBuf};

use crate::messages::{Failure, Outcome};

/// The file that a path leads to, whether or not it exists yet.
fn resolved(path: &Path) -> Option<PathBuf> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    path.canonicalize().ok().or_else(|| Some(folder.canonicalize().ok()?.join(path.file_name()?)))
}

pub fn protect<'a>(
    inputs: impl Iterator<Item = &'a Path>,
    outputs: impl IntoIterator<Item = &'a Path>,
) -> Outcome {
    let inputs: Vec<PathBuf> = inputs.filter_map(|input| input.canonicalize().ok()).collect();
    let outputs = outputs.into_iter().filter(|output| !super::outputs::is_stdout(output));
    let outputs: Vec<(&Path, PathBuf)> =
        outputs.filter_map(|output| Some((output, resolved(output)?))).collect();
    if let Some((output, _)) = outputs.iter().find(|(_, file)| inputs.contains(file)) {
        return Err(Failure::BadInput(format!(
            "`{}` is one of the files that are read; choose another name",
            output.display()
        )));
    }
    let is_repeat = |(index, (_, file)): &(usize, &(&Path, PathBuf))| {
        (file.is_file() || !file.exists()) && outputs[..*index].iter().any(|(_, earlier)| earlier == file)
    };
    let repeated = outputs.iter().enumerate().find(is_repeat);
    repeated.map_or(Ok(()), |(_, (output, _))| {
        Err(Failure::WrongCall(format!("two outputs both name `{}`", output.display())))
    })
}
