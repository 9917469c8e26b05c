//! Decides which columns of a strings table are languages.
//!
//! A project may make up a language, and a spreadsheet may have a column for anything, so a heading
//! cannot always tell. Such a column is [`Role::Unknown`], which is safe either way.

use isolang::Language;

use super::languages::{by_code, by_name, name_and_code};

/// The headings that are notes whatever their columns hold.
const NOTE_HEADINGS: [&str; 11] = [
    "comment",
    "comments",
    "note",
    "notes",
    "context",
    "description",
    "speaker",
    "character",
    "status",
    "max length",
    "shared comments",
];

/// The words, in the singular, by which exports and spreadsheets head their other columns.
const NOTE_WORDS: &str = "act actor approved audio author category chapter character comment \
    context count date delivery desc description direction done duration emotion event file \
    filename gender guid id index key label length level limit location mood name no note number \
    path priority quest recorded reference remark reviewer scene speaker status tag take time \
    timecode translator trigger type version vo";

/// The words that head a column of text without saying which language it is in.
const TEXT_WORDS: &str = "caption default dialog dialogue line original source sourcestring string \
    subtitle text translation value";

/// The codes that more often head a column as an English word or a script's abbreviation, as `To`
/// does for the listener and `Ln` for the line.
const WORD_CODES: [&str; 9] = ["cat", "ln", "nr", "pan", "run", "sc", "tk", "to", "ts"];

/// What a column of ticks holds.
const FLAGS: [&str; 5] = ["yes", "no", "true", "false", "x"];

/// A column translates another if it agrees with it on at least this many questions and
/// exclamations, and on at least this share of them.
const MIN_AGREEING_ROWS: usize = 3;
const MIN_AGREEING_SHARE: f64 = 0.7;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Language,
    /// The column is shown to a game that asks for it by name, and never otherwise.
    Unknown,
    /// The column is ignored.
    Note,
}

pub struct Column<'a> {
    pub heading: &'a str,
    /// A cell for each row, which may be empty.
    pub cells: Vec<&'a str>,
}

/// What a heading says by itself.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Heading {
    /// Such as `_notes` or `Speaker`.
    CertainNote,
    /// Such as `Line ID` or `English(en) Comments`.
    Note,
    /// Such as `id` or `no`, which are also the codes of Indonesian and Norwegian.
    NoteOrCode,
    /// Such as `To` or `Cat`, which are also the codes of Tongan and Catalan.
    WordOrCode,
    /// Such as `pt_BR`.
    Code(Language),
    /// Such as `French`, `French(fr)` or `Text FR`.
    Name(Language),
    /// Such as `Brazilian Portuguese` or `English (US)`.
    Variety,
    /// Such as `Chinese Simplified`, but also `French Checked`.
    Mention(Language),
    /// Such as `Source Text`.
    Text,
    Other,
}

impl Heading {
    fn of(heading: &str) -> Self {
        if is_certain_note(heading) || heading.is_empty() || heading.starts_with('?') {
            return Self::CertainNote;
        }
        if let Some(coded) = Self::of_code(heading) {
            return coded;
        }
        let Some((name, code)) = name_and_code(heading) else { return Self::of_name(heading) };
        match (Self::of_name(name), by_code(code)) {
            (Self::Note, _) => Self::Note,
            // Such a heading may as well be `Delay (ms)` or `Hint (en)`.
            (Self::Other, Some(language)) if code.len() <= 3 => Self::Mention(language),
            (_, Some(language)) => Self::Name(language),
            (by_name, None) => by_name,
        }
    }

    fn of_code(heading: &str) -> Option<Self> {
        let language = by_code(heading)?;
        let words = words(heading);
        // The regions in `id_ID` and `nb_NO` are countries.
        let is_note = |word: &String| is_note_word(word) && *word != words[0] && word != "no";
        Some(if words.iter().any(is_note) {
            Self::Note
        } else if is_note_word(&words[0]) {
            Self::NoteOrCode
        } else if WORD_CODES.contains(&heading.to_lowercase().as_str()) {
            Self::WordOrCode
        } else {
            Self::Code(language)
        })
    }

    fn of_name(heading: &str) -> Self {
        let (name, qualifier) = heading.split_once(['(', '[']).unwrap_or((heading, ""));
        let mut name_words = words(name);
        let has_note_word = words(heading).iter().any(|word| is_note_word(word));
        let ends_in_note = name_words.last().is_some_and(|word| is_note_word(word));
        let has_words = !name_words.is_empty();
        name_words.retain(|word| !is_among(TEXT_WORDS, word));

        let named = match (by_name(name), &name_words[..]) {
            (Some(language), _) => Self::Name(language),
            (None, []) if has_words => Self::Text,
            (None, []) => Self::Other,
            (None, [.., last]) if name_words.len() > 1 && by_name(last).is_some() => Self::Variety,
            (None, [first, rest @ ..]) => {
                let is_code = |word: &String| word.len() == 2 && !is_note_word(word);
                let code = name_words.iter().find(|word| is_code(word));
                match by_name(first).or_else(|| by_code(code?)) {
                    Some(language) if rest.is_empty() => Self::Name(language),
                    Some(language) if by_name(first).is_some() || is_code(first) => {
                        Self::Mention(language)
                    }
                    _ => Self::Other,
                }
            }
        };
        match named {
            _ if ends_in_note => Self::Note,
            Self::Other => Self::Other,
            _ if has_note_word => Self::Note,
            Self::Name(_) if !qualifier.is_empty() => Self::Variety,
            _ => named,
        }
    }

    /// The language, if the heading names one and nothing else.
    fn plain_language(self) -> Option<Language> {
        match self {
            Self::Code(language) | Self::Name(language) => Some(language),
            _ => None,
        }
    }
}

pub fn is_certain_note(heading: &str) -> bool {
    heading.starts_with(['#', '_']) || NOTE_HEADINGS.contains(&heading.to_lowercase().as_str())
}

pub fn names_a_language(heading: &str) -> bool {
    matches!(Heading::of(heading), Heading::Code(_) | Heading::Name(_) | Heading::Variety)
}

/// Gives the role of each column other than that of the keys. `is_recorded` tells whether the
/// project has takes in the language of a heading, which proves that it is one.
pub fn roles(columns: &[Column], is_recorded: &mut dyn FnMut(&str) -> bool) -> Vec<Role> {
    let headings: Vec<Heading> = columns.iter().map(|column| Heading::of(column.heading)).collect();
    let siblings = Siblings::of(columns, &headings);
    let is_alone = columns.iter().filter(|column| !column.heading.is_empty()).count() == 1;

    let mut roles = Vec::new();
    for (column, &heading) in columns.iter().zip(&headings) {
        let role = siblings.role_of(column, heading);
        let is_open = role != Role::Language && heading != Heading::CertainNote;
        // A table's only column besides its keys is its text, whatever it is called.
        let is_only_text = is_alone && !(role == Role::Note && column.holds_only(is_data));
        let is_proved = is_open && (is_only_text || is_recorded(column.heading));
        roles.push(if is_proved { Role::Language } else { role });
    }

    // A translation asks and exclaims in the same rows as its original, and a note does not.
    if let Some(original) = roles.iter().position(|&role| role == Role::Language) {
        for (role, column) in roles.iter_mut().zip(columns) {
            if *role == Role::Unknown && column.translates(&columns[original]) {
                *role = Role::Language;
            }
        }
    }
    roles
}

/// What the headings of a table say together, by which each doubtful one is judged.
struct Siblings<'a> {
    languages: Vec<Language>,
    codes: Vec<&'a str>,
    has_names: bool,
    has_from: bool,
}

impl<'a> Siblings<'a> {
    fn of(columns: &[Column<'a>], headings: &[Heading]) -> Self {
        let mut codes = Vec::new();
        for (column, heading) in columns.iter().zip(headings) {
            if matches!(heading, Heading::Code(_)) {
                codes.push(column.heading);
            }
        }
        Self {
            languages: headings.iter().filter_map(|heading| heading.plain_language()).collect(),
            codes,
            has_names: headings.iter().any(|heading| matches!(heading, Heading::Name(_))),
            has_from: columns.iter().any(|column| column.heading.eq_ignore_ascii_case("from")),
        }
    }

    fn role_of(&self, column: &Column, heading: Heading) -> Role {
        let is_data = column.holds_only(is_data);
        match heading {
            Heading::CertainNote | Heading::Note => Role::Note,
            Heading::Name(_) => Role::Language,
            // Beside `Japanese`, a column `BG` of file names is not Bulgarian.
            Heading::Code(_) if is_data && self.has_names => Role::Unknown,
            Heading::Code(_) => Role::Language,
            Heading::NoteOrCode if is_data => Role::Note,
            Heading::NoteOrCode if self.has_code_like(column.heading) => Role::Language,
            Heading::NoteOrCode if column.filled().next().is_none() => Role::Note,
            _ if column.holds_only(is_figure) && !self.languages.is_empty() => Role::Note,
            _ if is_data => Role::Unknown,
            Heading::Variety => Role::Language,
            Heading::WordOrCode if self.is_among_codes(column.heading) => Role::Language,
            Heading::Mention(language) if !self.languages.contains(&language) => Role::Language,
            // Beside `English`, a column `Source` is as likely to say where the line is from.
            Heading::Text if !self.languages.contains(&Language::Eng) => Role::Language,
            // Games often use a country's code for its language, as in `jp` beside `en`.
            Heading::Other if column.heading.len() == 2 && self.has_code_like(column.heading) => {
                Role::Language
            }
            _ => Role::Unknown,
        }
    }

    /// Whether `heading` is written as the table's codes are, and is no half of `from` and `to`.
    fn is_among_codes(&self, heading: &str) -> bool {
        let has_its_length = self.codes.iter().any(|code| code.len() == heading.len());
        has_its_length && self.has_code_like(heading) && !self.has_from
    }

    /// Whether some language's code begins with the same capitals or small letters as `heading`.
    fn has_code_like(&self, heading: &str) -> bool {
        let capitals = |text: &str| -> Vec<bool> {
            text.chars().take(2).map(|letter| letter.is_uppercase()).collect()
        };
        self.codes.iter().any(|code| capitals(code) == capitals(heading))
    }
}

impl Column<'_> {
    fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().copied().filter(|cell| !cell.is_empty())
    }

    fn holds_only(&self, is_of_kind: fn(&str) -> bool) -> bool {
        self.filled().next().is_some() && self.filled().all(is_of_kind)
    }

    fn translates(&self, original: &Column) -> bool {
        let mut compared = 0;
        let mut agreeing = 0;
        for (own, other) in self.cells.iter().zip(&original.cells) {
            if !own.is_empty() && !other.is_empty() && final_mark(other).is_some() {
                compared += 1;
                agreeing += usize::from(final_mark(own) == final_mark(other));
            }
        }
        agreeing >= MIN_AGREEING_ROWS && agreeing as f64 >= MIN_AGREEING_SHARE * f64::from(compared)
    }

    /// Whether the column has a cell that could be shown to a player.
    pub fn has_prose(&self) -> bool {
        !self.filled().all(is_data)
    }
}

/// The question mark or exclamation mark that ends a cell, in its Latin form.
fn final_mark(cell: &str) -> Option<char> {
    match cell.chars().next_back()? {
        '?' | '？' | '؟' => Some('?'),
        '!' | '！' => Some('!'),
        _ => None,
    }
}

/// Whether a cell is a number, a time or a date.
fn is_figure(cell: &str) -> bool {
    cell.contains(|character: char| character.is_ascii_digit())
        && !cell.contains(char::is_alphabetic)
}

/// Whether a cell is a figure, a tick, an identifier or a file's name.
fn is_data(cell: &str) -> bool {
    let is_one_word = cell.bytes().all(|byte| byte.is_ascii_graphic());
    let has_extension = cell.rsplit_once('.').is_some_and(|(stem, extension)| {
        !stem.ends_with('.') && extension.len() == 3 && extension.chars().all(char::is_alphabetic)
    });
    let is_identifier = cell.contains(|character: char| matches!(character, '0'..='9' | '_'));
    is_figure(cell)
        || FLAGS.iter().any(|flag| flag.eq_ignore_ascii_case(cell))
        || (is_one_word && (is_identifier || has_extension))
}

/// The words of a heading, in lower case. `LineID` and `line_id` are two words each.
pub fn words(heading: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_small_letter = false;
    for character in heading.chars() {
        if follows_small_letter && character.is_uppercase() {
            spaced.push(' ');
        }
        follows_small_letter = character.is_lowercase();
        spaced.push(if character.is_ascii_punctuation() { ' ' } else { character });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

fn is_note_word(word: &str) -> bool {
    is_among(NOTE_WORDS, word)
}

/// Whether `word` is in a list, in the singular or the plural.
fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| word == known || word.strip_suffix('s') == Some(known))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The roles of a header's columns by their first letters, for a table of one row.
    fn roles_of(header: &str, row: &str) -> String {
        let mut columns = Vec::new();
        for (heading, cell) in header.split(',').zip(row.split(',')) {
            columns.push(Column { heading, cells: vec![cell] });
        }
        let roles = roles(&columns, &mut |heading| heading == "Dubbed");
        roles.iter().map(|role| format!("{role:?}").remove(0)).collect()
    }

    #[test]
    fn a_heading_beside_english_has_its_role() {
        let languages = "fr,FR,fra,pt_BR,zh-Hant,es-419,nb_NO,en-pirate,x-pirate,fil,Deutsch,\
            Indonesian(id),Norwegian (no),Chinese (Simplified)(zh-Hans),Pirate (x-pirate),\
            English (UK),Brazilian Portuguese,ChineseSimplified,Spanish - Spain,French Text,\
            text_fr,Dubbed";
        let notes = "_notes,#mine,?context,Shared Comments,English(en) Comments,Comment (fr),\
            French Notes,English (notes),Speaker French,en_notes,EN_VO,VoiceActor,Line ID,Scene,\
            Stage Directions,Audio File,Label";
        let unknown = "pirate,Elvish,Source,Wwise Bank,English Checked,Hint (en),Hint FR,Age";
        for (headings, roles) in [(languages, "LL"), (notes, "NL"), (unknown, "UL")] {
            for heading in headings.split(',') {
                let header = format!("{heading},English");
                assert_eq!(roles_of(&header, "Some words,Hello"), roles, "{heading}");
            }
        }
    }

    #[test]
    fn a_column_that_asks_and_exclaims_with_a_language_is_one() {
        let columns = [
            Column { heading: "Pirate", cells: vec!["Ahoy!", "Who be ye?", "Aye.", "Avast!"] },
            Column { heading: "Hint", cells: vec!["Loud!", "Wary", "Too flat?", "Louder!"] },
            Column { heading: "en", cells: vec!["Hello!", "Who are you?", "Yes.", "Stop!"] },
        ];
        let expected = [Role::Language, Role::Unknown, Role::Language];
        assert_eq!(roles(&columns, &mut |_| false), expected);
    }

    #[test]
    fn cells_and_neighbours_settle_a_doubtful_heading() {
        let cases = [
            ("Id,English(en)", "5525,Hello", "NL"),
            ("Id,English(en)", ",Hello", "NL"),
            ("id,en", "vo_hello,Hello", "NL"),
            ("id,en", "Halo,Hello", "LL"),
            ("en,id,no", "Hello,,", "LLL"),
            ("No,VO,English", "1,hello.wav,Hello", "NNL"),
            ("BG,Japanese", "school_01,こんにちは", "UL"),
            ("Delay (ms),Seconds,en", "200,1.5,Hello", "NNL"),
            ("From,To,Cat,English", "Joel,Ellie,bark,Hello", "UUUL"),
            ("from,to,cat,en", "Joel,Ellie,bark,Hello", "UUUL"),
            ("to,en", "Mālō,Hello", "LL"),
            ("CAT,ENG", "Hola,Hello", "LL"),
            ("jp,en", "こんにちは,Hello", "LL"),
            ("en,fr", "1,2", "LL"),
            ("Source Text,French", "Hello,Salut", "LL"),
            ("Name", "Ellie", "L"),
            ("Text", "42", "L"),
            ("Id", "5525", "N"),
            ("Notes", "Loud", "N"),
        ];
        for (header, row, roles) in cases {
            assert_eq!(roles_of(header, row), roles, "{header}");
        }
    }
}
