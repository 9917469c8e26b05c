//! Audacity's label files. Each line has a start and an end in seconds, and then a label.

use std::ops::Range;

#[derive(Debug, PartialEq)]
pub struct Label {
    pub line: usize,
    pub seconds: Range<f64>,
    pub text: String,
}

/// Returns each line's label, or else its number and what is wrong with it.
pub fn read(text: &str) -> impl Iterator<Item = Result<Label, (usize, String)>> {
    // A line that begins with a backslash gives the frequencies of the label above it.
    let lines = text.lines().map(str::trim).zip(1..);
    let lines = lines.filter(|(line, _)| !line.is_empty() && !line.starts_with('\\'));
    lines.map(|(line, number)| read_line(line, number).map_err(|problem| (number, problem)))
}

fn read_line(line: &str, number: usize) -> Result<Label, String> {
    let (start, rest) = first_field(line);
    let (end, label) = first_field(rest);
    // A spreadsheet may put every cell in quotes.
    let fields = [start, end, label];
    let [start, end, label] =
        if start.starts_with('"') { fields.map(|field| field.trim_matches('"')) } else { fields };
    let seconds = seconds(start)?..seconds(end)?;
    if seconds.end < seconds.start {
        return Err("this label ends before it begins".into());
    }
    Ok(Label { line: number, seconds, text: label.into() })
}

fn first_field(text: &str) -> (&str, &str) {
    let (field, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (field, rest.trim_start())
}

/// Audacity writes the decimal comma of some countries.
fn seconds(field: &str) -> Result<f64, String> {
    let seconds = field.replace(',', ".").parse().ok().filter(|it: &f64| it.is_finite());
    seconds.ok_or_else(|| match field {
        "" => "this label has no end".into(),
        _ => format!("`{}` is not a number of seconds", &field[..field.floor_char_boundary(40)]),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_are_read_as_editors_leave_them() {
        let text = "0,5\t1,25\tidle 1\n\\\t100.0\t800.0\n\n2  3   a\tb \n\"4\"\t\"4\"\t\"\"\n";
        let label = |line, seconds, text: &str| Ok(Label { line, seconds, text: text.into() });
        let expected =
            [label(1, 0.5..1.25, "idle 1"), label(4, 2.0..3.0, "a\tb"), label(5, 4.0..4.0, "")];
        assert_eq!(read(text).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn a_faulty_line_gives_its_number_and_its_cause() {
        let problems: Vec<_> = read("0:01\t2\n3\n5\t4\nNaN\t1").filter_map(Result::err).collect();
        let causes = [
            "`0:01` is not a number of seconds",
            "this label has no end",
            "this label ends before it begins",
            "`NaN` is not a number of seconds",
        ];
        assert_eq!(problems, (1..).zip(causes.map(String::from)).collect::<Vec<_>>());
    }
}
