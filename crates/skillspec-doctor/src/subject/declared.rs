//! What a skill says that it needs.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;
use skillspec_parser::Span;

use super::{Document, Language, Subject, commands};
use crate::text::{self, WordSet};

/// Well-known programs that no system can be assumed to have.
static TOOLS: WordSet = WordSet::new(
    "adb ansible argocd aws az azd bat bibtex bun cargo cmake conda convert cwebp deno docker dot \
     dotnet exiftool fd ffmpeg ffprobe flux fzf gcloud gh glab go gradle gs helm http hugo istioctl \
     java jpegoptim jq kubectl kustomize latexmk libreoffice lualatex magick mmdc mogrify mongosh mvn \
     mysql pandoc pdffonts pdfimages pdfinfo pdflatex pdftk pdftoppm pdftotext pnpm poetry psql \
     qpdf redis-cli rg samtools shellcheck soffice sox sqlite3 terraform tesseract tofu tree uv uvx \
     vault xelatex xmllint yarn yq yt-dlp",
);

/// Programs, and the other names under which a skill may declare them.
const ALSO_KNOWN_AS: &[(&str, &[&str])] = &[
    ("adb", &["android"]),
    ("az azd", &["azure"]),
    ("bibtex latexmk lualatex pdflatex xelatex", &["latex", "tex"]),
    ("cargo", &["rust"]),
    ("convert magick mogrify", &["imagemagick"]),
    ("dot", &["graphviz"]),
    ("dotnet", &["net"]),
    ("ffprobe", &["ffmpeg"]),
    ("gcloud", &["google cloud", "gcp"]),
    ("gh", &["github cli"]),
    ("gs", &["ghostscript"]),
    ("istioctl", &["istio"]),
    ("kubectl", &["kubernetes", "k8s"]),
    ("mmdc", &["mermaid-cli"]),
    ("mongosh", &["mongodb"]),
    ("mvn", &["maven"]),
    ("pdffonts pdfimages pdfinfo pdftoppm pdftotext", &["poppler"]),
    ("psql", &["postgres", "postgresql"]),
    ("redis-cli", &["redis"]),
    ("rg", &["ripgrep"]),
    ("soffice", &["libreoffice"]),
    ("sqlite3", &["sqlite"]),
    ("tofu", &["opentofu"]),
    ("uvx", &["uv"]),
];

/// Names that are also everyday words. A mention of one in prose does not declare it.
static EVERYDAY: WordSet = WordSet::new(
    "arrow bat click convert dot google http magic markdown regex requests rich schedule sharp tree",
);
const SETUP_HEADINGS: [&str; 4] = ["install", "requir", "depend", "prerequisite"];
const SETUP_LINES: [&str; 5] = ["need", " add ", "--with", "command -v", "which "];
const MANIFESTS: [&str; 10] = [
    "manifest",
    "requirements",
    "pyproject.toml",
    "package.json",
    "environment.y",
    "pipfile",
    "setup.",
    "deps.toml",
    "skill.spec.yml",
    "dockerfile",
];

pub(crate) fn is_tool(program: &str) -> bool {
    TOOLS.has(program)
}

/// Looks for the places where a skill declares a dependency.
pub(crate) struct DeclaredDependencies<'a> {
    subject: &'a Subject<'a>,
    /// The names of the skill's own modules, scripts and shell functions.
    own: OnceCell<FxHashSet<&'a str>>,
}

impl<'a> DeclaredDependencies<'a> {
    pub(crate) fn new(subject: &'a Subject<'a>) -> Self {
        Self { subject, own: OnceCell::new() }
    }

    pub(crate) fn program(&self, name: &str) -> bool {
        let entries =
            ALSO_KNOWN_AS.iter().filter(|(programs, _)| programs.split(' ').any(|p| p == name));
        let mut aliases = entries.flat_map(|(_, aliases)| *aliases);
        self.names(name) || aliases.any(|alias| self.names(alias)) || self.is_own(name)
    }

    pub(crate) fn package(&self, module: &str, package: &str) -> bool {
        self.is_own(module) || self.names(package) || module != package && self.has(module, false)
    }

    /// Whether the skill has its user install any Python package.
    pub(crate) fn installs_with_pip(&self) -> bool {
        self.subject.documents.iter().any(|document| {
            document.path.contains("requirements")
                || ["pip install", "uv add"].iter().any(|line| document.text().contains(line))
        })
    }

    fn names(&self, name: &str) -> bool {
        self.has(name, !EVERYDAY.has(name))
    }

    /// Whether `name` stands in the frontmatter, a manifest or text about set-up, or else anywhere
    /// `in_prose`.
    fn has(&self, name: &str, in_prose: bool) -> bool {
        let skill = self.subject.skill;
        let fields = skill.frontmatter().fields.iter();
        let mut needs = fields.filter(|field| !matches!(&*field.key, "name" | "description"));
        self.subject.documents.iter().any(|document| declares(document, name, in_prose))
            || needs.any(|field| places(skill.source().slice(field.value.span), name).count() > 0)
    }

    fn is_own(&self, name: &str) -> bool {
        let own = self.own.get_or_init(|| {
            let paths = self.subject.bundle.files.iter().flat_map(|file| file.path.split('/'));
            let code = paths
                .filter(|name| !name.ends_with(".md"))
                .filter_map(|name| name.split('.').next());
            let scripts = self.subject.documents.iter().filter(|d| d.language == Language::Shell);
            code.chain(scripts.flat_map(|script| commands::functions(script.text()))).collect()
        });
        own.contains(name)
    }
}

/// Where `name` stands in `text` as a whole word. Package names vary in letter case and in `_` or
/// `-`, so those do not count.
fn places<'t>(text: &'t str, name: &'t str) -> impl Iterator<Item = usize> + 't {
    const COMMONEST_FIRST: &[u8] = b"-_ etaoinsrhldcumfpgwybvkxjqz";
    let fold = |byte: &u8| if *byte == b'_' { b'-' } else { byte.to_ascii_lowercase() };
    let (text, name) = (text.as_bytes(), name.as_bytes());
    let rarity = |byte: &u8| memchr::memchr(*byte, COMMONEST_FIRST).unwrap_or(usize::MAX);
    let rarest = name.iter().map(fold).enumerate().max_by_key(|(_, byte)| rarity(byte));
    let (offset, byte) = rarest.unwrap_or_default();
    let joins = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_alphanumeric);
    memchr::memchr2_iter(byte, byte.to_ascii_uppercase(), text).filter_map(move |at| {
        let start = at.checked_sub(offset)?;
        let end = start + name.len();
        let is_same = text.get(start..end)?.iter().map(fold).eq(name.iter().map(fold));
        (is_same && !joins(text[..start].last()) && !joins(text.get(end))).then_some(start)
    })
}

fn declares(document: &Document, name: &str, in_prose: bool) -> bool {
    let text = document.text();
    let is_prose = |at| {
        in_prose && document.language == Language::Markdown && document.code_block_at(at).is_none()
    };
    let is_setup_line = |at| {
        let line = text::line_around(text, at);
        (text::mentions(line, &SETUP_HEADINGS) || text::mentions(line, &SETUP_LINES))
            && !line.contains("require(")
    };
    let mut found = places(text, name).peekable();
    found.peek().is_some()
        && (is_manifest(document)
            || found.any(|at| is_prose(at) || is_setup_line(at))
            || setup_sections(document).any(|it| places(&text[it.range()], name).count() > 0))
}

/// A manifest has a well-known name, or is a file of settings that `SKILL.md` points to.
fn is_manifest(document: &Document) -> bool {
    let is_settings = matches!(text::extension(&document.path), "yaml" | "yml" | "toml" | "txt");
    is_settings && document.depth == Some(1)
        || text::mentions(text::file_name(&document.path), &MANIFESTS)
}

/// The sections about set-up, and a script's inline metadata.
fn setup_sections<'d>(document: &'d Document) -> impl Iterator<Item = Span> + 'd {
    let text = document.text();
    let inline = text.split("# /// script").nth(1).and_then(|rest| rest.split("# ///").next());
    let headings = document.outline().into_iter().flat_map(|outline| &outline.headings);
    let sections = headings.filter(|it| it.level > 1 && text::mentions(&it.text, &SETUP_HEADINGS));
    sections.map(|heading| heading.section).chain(inline.map(|part| text::span_of(text, part)))
}
