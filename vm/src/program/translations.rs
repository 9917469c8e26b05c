//! The strings table: the text of each key in each language.

use crate::op::LanguageId;

/// All the text is in one string, because a game has tens of thousands of rows, and a string of its
/// own for each text would double their memory.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Translations {
    /// Each row's key, followed by its texts.
    letters: String,
    rows: Vec<Row>,
    texts: Vec<Text>,
    /// The indices of the rows, in the order of their keys.
    by_key: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Row {
    key_start: u32,
    key_end: u32,
    first_text: u32,
    end_of_texts: u32,
}

/// A text begins where the one before it ends, or else where its key ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Text {
    language: LanguageId,
    end: u32,
}

/// A row of the strings table.
#[derive(Clone, Copy)]
pub struct Translation<'a> {
    table: &'a Translations,
    row: Row,
}

#[derive(Default)]
pub struct TranslationsBuilder(Translations);

impl TranslationsBuilder {
    /// `texts` are the languages that have a text. The first stands in for those that have none.
    pub fn push<'a>(&mut self, key: &str, texts: impl IntoIterator<Item = (LanguageId, &'a str)>) {
        let table = &mut self.0;
        let key_start = table.letters.len() as u32;
        table.letters.push_str(key);
        let key_end = table.letters.len() as u32;

        let first_text = table.texts.len() as u32;
        for (language, text) in texts {
            table.letters.push_str(text);
            table.texts.push(Text { language, end: table.letters.len() as u32 });
        }
        table.rows.push(Row {
            key_start,
            key_end,
            first_text,
            end_of_texts: table.texts.len() as u32,
        });
    }

    pub fn finish(self) -> Translations {
        let mut table = self.0;
        table.letters.shrink_to_fit();
        table.rows.shrink_to_fit();
        table.texts.shrink_to_fit();

        let mut by_key: Vec<u32> = (0..table.rows.len() as u32).collect();
        by_key.sort_by_key(|&index| table.row(index).key());
        Translations { by_key, ..table }
    }
}

impl Translations {
    /// Lists the rows in the order in which they were added.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Translation<'_>> {
        self.rows.iter().map(|&row| Translation { table: self, row })
    }

    pub fn find(&self, key: &str) -> Option<Translation<'_>> {
        let position = self.by_key.binary_search_by_key(&key, |&index| self.row(index).key());
        Some(self.row(self.by_key[position.ok()?]))
    }

    /// How many bytes the table takes.
    pub fn memory(&self) -> usize {
        self.letters.len()
            + size_of_val(&*self.rows)
            + size_of_val(&*self.texts)
            + size_of_val(&*self.by_key)
    }

    fn row(&self, index: u32) -> Translation<'_> {
        Translation { table: self, row: self.rows[index as usize] }
    }

    fn slice(&self, start: u32, end: u32) -> &str {
        self.letters.get(start as usize..end as usize).unwrap_or_default()
    }
}

impl<'a> Translation<'a> {
    pub fn key(self) -> &'a str {
        self.table.slice(self.row.key_start, self.row.key_end)
    }

    /// Lists the languages that have a text, each with that text.
    pub fn texts(self) -> impl Iterator<Item = (LanguageId, &'a str)> + Clone {
        let texts = &self.table.texts[self.row.first_text as usize..self.row.end_of_texts as usize];
        texts.iter().scan(self.row.key_end, move |start, text| {
            Some((text.language, self.table.slice(std::mem::replace(start, text.end), text.end)))
        })
    }

    /// Returns the text in a language. The row's first text stands in for one that it lacks.
    pub fn text_in(self, language: LanguageId) -> Option<&'a str> {
        let own = self.texts().find(|&(known, _)| known == language);
        own.or_else(|| self.texts().next()).map(|(_, text)| text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_is_found_by_its_key_and_its_first_text_stands_in_for_others() {
        let [english, french, german] = [0, 1, 2].map(LanguageId);
        let mut builder = TranslationsBuilder::default();
        builder.push("yes", [(english, "Yes"), (french, "Oui")]);
        builder.push("blank", []);
        builder.push("no", [(french, "Non")]);
        let table = builder.finish();

        assert!(table.iter().map(Translation::key).eq(["yes", "blank", "no"]));
        assert_eq!(table.find("yes").unwrap().text_in(french), Some("Oui"));
        assert_eq!(table.find("yes").unwrap().text_in(german), Some("Yes"));
        assert_eq!(table.find("no").unwrap().text_in(english), Some("Non"));
        assert_eq!(table.find("blank").unwrap().text_in(english), None);
        assert!(table.find("maybe").is_none());
    }
}
