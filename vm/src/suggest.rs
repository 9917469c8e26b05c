//! The nearest known name, for every "did you mean".

/// The candidate that `name` is most likely a slip for.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let (name, length) = (name.to_lowercase(), name.chars().count());
    if length > 256 {
        return None;
    }
    let allowed = if length < 3 { 0 } else { (length / 3).clamp(1, 4) };
    let distance = |candidate: &str| {
        let lower = candidate.to_lowercase();
        let is_close = lower.chars().count().abs_diff(length) <= allowed;
        let slips =
            is_close.then(|| strsim::osa_distance(&name, &lower)).filter(|&slips| slips <= allowed);
        // Half a name, or one with more to it, is a weaker guess than any slip.
        let overlaps =
            length.min(lower.len()) >= 4 && (lower.contains(&name) || name.contains(&lower));
        slips.or(overlaps.then(|| 5 + lower.len().abs_diff(name.len())))
    };
    candidates
        .into_iter()
        .filter_map(|known| Some((distance(known)?, known)))
        .min()
        .map(|(_, known)| known)
}

/// "did you mean `x`?", if any candidate is near.
pub fn did_you_mean<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<String> {
    nearest(name, candidates).map(|known| format!("did you mean `{known}`?"))
}

/// The nearest candidate, or else the first few.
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

/// "`a`, `b` and `c`", cut short if there are many.
pub fn listed<'a>(names: impl IntoIterator<Item = &'a str>, last_joint: &str) -> String {
    const MOST: usize = 12;
    let mut names: Vec<String> = names.into_iter().map(|name| format!("`{name}`")).collect();
    if names.len() > MOST + 1 {
        let rest = names.split_off(MOST).len();
        names.push(format!("{rest} more"));
    }
    match names.pop() {
        Some(last) if !names.is_empty() => format!("{} {last_joint} {last}", names.join(", ")),
        last => last.unwrap_or_default(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slips_case_and_halves_are_near_and_strangers_are_not() {
        let near = |name| nearest(name, ["heart_rate", "height", "x"]);
        assert_eq!(
            ["hart_rate", "HEIGHT", "heart", "hieght"].map(near),
            ["heart_rate", "height"].repeat(2).into_iter().map(Some).collect::<Vec<_>>()[..]
        );
        assert_eq!(["y", "velocity"].map(near), [None; 2]);
    }
}
