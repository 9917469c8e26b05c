//! Finds the nearest known name, for every "did you mean".

/// Returns the candidate that `name` is most likely a typo of.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let (name, length) = (name.to_lowercase(), name.chars().count());
    if length > 256 {
        return None;
    }
    let allowed = if length < 3 { 0 } else { (length / 3).clamp(1, 4) };
    let distance = |candidate: &str| {
        let lower = candidate.to_lowercase();
        let is_close = lower.chars().count().abs_diff(length) <= allowed;
        let typos =
            is_close.then(|| strsim::osa_distance(&name, &lower)).filter(|&typos| typos <= allowed);
        // Half a name, or one with more to it, is a weaker guess than any typo.
        let overlaps =
            length.min(lower.len()) >= 4 && (lower.contains(&name) || name.contains(&lower));
        typos.or(overlaps.then(|| 5 + lower.len().abs_diff(name.len())))
    };
    candidates
        .into_iter()
        .filter_map(|known| Some((distance(known)?, known)))
        .min()
        .map(|(_, known)| known)
}

/// Returns "did you mean `x`?", if any candidate is near.
pub fn did_you_mean<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<String> {
    nearest(name, candidates).map(|known| format!("did you mean `{known}`?"))
}

/// Suggests the nearest candidate, or else lists the first few.
pub fn nearest_or_all<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<String> {
    let candidates: Vec<&str> = candidates.into_iter().collect();
    did_you_mean(name, candidates.iter().copied()).or_else(|| match candidates.len() {
        0 => None,
        1 => Some(format!("there is only {}", listed(candidates, "and"))),
        _ => Some(format!("there are {}", listed(candidates, "and"))),
    })
}

/// Returns "`a`, `b` and `c`", cut short if there are many.
pub fn listed<'a>(names: impl IntoIterator<Item = &'a str>, conjunction: &str) -> String {
    const MOST: usize = 12;
    let mut names: Vec<String> = names.into_iter().map(|name| format!("`{name}`")).collect();
    if names.len() > MOST + 1 {
        let rest = names.split_off(MOST).len();
        names.push(format!("{rest} more"));
    }
    match names.pop() {
        Some(last) if !names.is_empty() => format!("{} {conjunction} {last}", names.join(", ")),
        last => last.unwrap_or_default(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typos_case_and_halves_are_near_and_strangers_are_not() {
        let near = |name| nearest(name, ["heart_rate", "height", "x"]);
        assert_eq!(["hart_rate", "heart"].map(near), [Some("heart_rate"); 2]);
        assert_eq!(["HEIGHT", "hieght"].map(near), [Some("height"); 2]);
        assert_eq!(["y", "velocity"].map(near), [None; 2]);
    }
}
