//! Which skills hold a term, and how often: tantivy segments, read without tantivy's scorer.
//!
//! Document numbers run on from one segment to the next.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use skillspec_parser::files;
use tantivy::directory::{MmapDirectory, OwnedBytes, RamDirectory};
use tantivy::indexer::SingleSegmentIndexWriter;
use tantivy::postings::Postings as _;
use tantivy::schema::{self, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::{
    Directory, DocSet, IndexSettings, InvertedIndexReader, SegmentReader, TantivyDocument,
};

use super::document::{Document, Field};
use super::packed::{PackedDirectory, pack};
use super::watch::Stamp;
use crate::Error;
use crate::error::Stored;

const WRITER_BYTES: usize = 32 << 20;
const MAX_COMPLETIONS: usize = 64;
/// BM25F's `b` for the name, the description and the body.
const LENGTH_DAMPING: [f32; 3] = [0.5, 0.5, 0.9];

/// A segment's file, as the catalogue records it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct SegmentFile {
    /// Made from the hash of its bytes.
    pub(super) name: String,
    /// The file's stamp when its content was last verified.
    pub(super) stamp: Stamp,
}

/// One segment.
#[derive(Clone)]
pub(super) struct Segment {
    pub(super) file: SegmentFile,
    pub(super) bytes: OwnedBytes,
    segment: SegmentReader,
    fields: Vec<Arc<InvertedIndexReader>>,
}

fn tantivy_field(field: Field) -> schema::Field {
    schema::Field::from_field_id(field as u32)
}

fn schema() -> Schema {
    let mut schema = Schema::builder();
    for field in Field::ALL {
        let record = match field {
            Field::Code => IndexRecordOption::WithFreqs,
            _ => IndexRecordOption::WithFreqsAndPositions,
        };
        let indexing =
            TextFieldIndexing::default().set_tokenizer("whitespace").set_index_option(record);
        let options = TextOptions::default().set_indexing_options(indexing);
        schema.add_text_field(&format!("{field:?}"), options);
    }
    schema.build()
}

fn name_for(bytes: &[u8]) -> String {
    format!("{}.segment", &files::sha256(bytes)[..24])
}

impl Segment {
    /// Opens a segment. If the file has changed since it was written, its content is checked
    /// against the hash in its name.
    pub(super) fn open(folder: &Path, known: &SegmentFile) -> Result<Self, Error> {
        let stamp = Stamp::of(&folder.join(&known.name));
        let file = MmapDirectory::open(folder).stored()?.open_read(known.name.as_ref()).stored()?;
        let bytes = file.read_bytes().stored()?;
        if stamp != known.stamp && name_for(&bytes) != known.name {
            return Err(Error::Storage(format!("{} is damaged", known.name)));
        }
        Self::new(SegmentFile { name: known.name.clone(), stamp }, bytes)
    }

    fn new(file: SegmentFile, bytes: OwnedBytes) -> Result<Self, Error> {
        let damaged = || Error::Storage(format!("{} is damaged", file.name));
        let index =
            tantivy::Index::open(PackedDirectory::open(&bytes).ok_or_else(damaged)?).stored()?;
        let segment = index.searchable_segments().stored()?.pop();
        let segment = segment.filter(|_| index.schema() == schema()).ok_or_else(damaged)?;
        let segment = SegmentReader::open(&segment).stored()?;
        let fields = Field::ALL.iter().map(|field| segment.inverted_index(tantivy_field(*field)));
        Ok(Self { fields: fields.collect::<Result<_, _>>().stored()?, file, bytes, segment })
    }

    pub(super) fn documents(&self) -> u32 {
        self.segment.max_doc()
    }
}

pub(super) struct SegmentWriter {
    directory: RamDirectory,
    writer: SingleSegmentIndexWriter,
}

impl SegmentWriter {
    pub(super) fn new() -> Result<Self, Error> {
        let settings =
            IndexSettings { docstore_compress_dedicated_thread: false, ..Default::default() };
        let builder = tantivy::Index::builder().schema(schema()).settings(settings);
        let directory = RamDirectory::create();
        let writer =
            builder.single_segment_index_writer(directory.clone(), WRITER_BYTES).stored()?;
        Ok(Self { directory, writer })
    }

    pub(super) fn add(&mut self, document: &Document) -> Result<(), Error> {
        let mut fields = TantivyDocument::new();
        for (field, terms) in Field::ALL.into_iter().zip(&document.fields) {
            fields.add_text(tantivy_field(field), terms);
        }
        self.writer.add_document(fields).stored()
    }

    pub(super) fn finish(self) -> Result<Segment, Error> {
        let index = self.writer.finalize().stored()?;
        let bytes =
            pack(&self.directory, index.directory().list_managed_files().into_iter().collect())?;
        let file = SegmentFile { name: name_for(&bytes), stamp: Stamp::default() };
        Segment::new(file, OwnedBytes::new(bytes))
    }
}

pub(crate) struct Postings {
    pub(super) parts: Vec<Segment>,
    /// For each document, 1 if it is a current skill that may be suggested, else 0.
    pub(super) live: Vec<u8>,
    /// The number of such documents.
    pub(crate) skills: usize,
    /// The terms in each document's name, description and body.
    pub(crate) lengths: Vec<[f32; 3]>,
    mean_lengths: [f32; 3],
}

impl Postings {
    pub(super) fn new(parts: Vec<Segment>, live: Vec<u8>) -> Result<Self, Error> {
        let mut lengths = vec![[0.0; 3]; live.len()];
        if parts.iter().map(|part| part.documents() as usize).sum::<usize>() != live.len() {
            return Err(Error::Storage("the catalogue does not match the postings".into()));
        }
        let mut rest = &mut lengths[..];
        for part in &parts {
            let (own, later) = rest.split_at_mut(part.documents() as usize);
            for field in Field::ALL {
                let norms = part.segment.get_fieldnorms_reader(tantivy_field(field)).stored()?;
                for (doc, lengths) in (0..).zip(&mut *own) {
                    lengths[field.group()] += norms.fieldnorm(doc) as f32;
                }
            }
            rest = later;
        }
        let living = || lengths.iter().zip(&live).filter(|(_, live)| **live != 0);
        let skills = living().count();
        let mean = |n: usize| living().map(|(l, _)| f64::from(l[n])).sum::<f64>() / skills as f64;
        let mean_lengths = [0, 1, 2].map(|n| mean(n).max(1.0) as f32);
        Ok(Self { parts, live, skills, lengths, mean_lengths })
    }

    /// What one occurrence in a document's `field` counts for: less in a long one.
    pub(crate) fn length_factor(&self, field: Field, doc: usize) -> f32 {
        let (group, damping) = (field.group(), LENGTH_DAMPING[field.group()]);
        1.0 / (1.0 - damping + damping * self.lengths[doc][group] / self.mean_lengths[group])
    }

    /// Calls `visit` with each live document whose `field` holds `term`, and the term's
    /// frequency there, corrected for the field's length.
    pub(crate) fn each(
        &self,
        field: Field,
        term: &str,
        mut visit: impl FnMut(usize, f32),
    ) -> Result<(), Error> {
        let mut first = 0;
        for part in &self.parts {
            let reader = &part.fields[field as usize];
            if let Some(info) = reader.terms().get(term).stored()? {
                let with_counts = IndexRecordOption::WithFreqs;
                let mut block =
                    reader.read_block_postings_from_terminfo(&info, with_counts).stored()?;
                while !block.docs().is_empty() {
                    for (doc, count) in block.docs().iter().zip(block.freqs()) {
                        let doc = first + *doc as usize;
                        if self.live.get(doc) == Some(&1) {
                            visit(doc, *count as f32 * self.length_factor(field, doc));
                        }
                    }
                    block.advance();
                }
            }
            first += part.documents() as usize;
        }
        Ok(())
    }

    /// The terms outside code that start with `prefix`, up to [`MAX_COMPLETIONS`] from each field.
    pub(crate) fn starting_with(&self, prefix: &str) -> Result<BTreeSet<String>, Error> {
        // No term has this byte, as it is not valid in UTF-8.
        let end = [prefix.as_bytes(), &[0xff]].concat();
        let mut found = BTreeSet::new();
        for reader in self.parts.iter().flat_map(|part| &part.fields[..Field::Code as usize]) {
            let mut terms = reader.terms().range().ge(prefix).lt(&end).into_stream().stored()?;
            let next = || Some(String::from_utf8_lossy(terms.next()?.0).into_owned());
            found.extend(std::iter::from_fn(next).take(MAX_COMPLETIONS));
        }
        Ok(found)
    }

    /// The positions of `term` in the `field` of each of `docs`, which ascend.
    pub(crate) fn positions(
        &self,
        field: Field,
        term: &str,
        docs: &[u32],
    ) -> Result<Vec<Vec<u32>>, Error> {
        let mut found = vec![Vec::new(); docs.len()];
        let mut own = 0..0;
        for part in &self.parts {
            own = own.end..own.end + part.documents();
            let reader = &part.fields[field as usize];
            let Some(info) = reader.terms().get(term).stored()? else { continue };
            let with_positions = IndexRecordOption::WithFreqsAndPositions;
            let mut holders = reader.read_postings_from_terminfo(&info, with_positions).stored()?;
            for (doc, positions) in docs.iter().zip(&mut found).filter(|(d, _)| own.contains(d)) {
                let doc = doc - own.start;
                if holders.doc() <= doc && holders.seek(doc) == doc {
                    holders.positions(positions);
                }
            }
        }
        Ok(found)
    }
}
