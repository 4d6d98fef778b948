//! What a skill says that it needs.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;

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
const SETUP: [&str; 7] = ["install", "requir", "depend", "prerequisite", "need", " add ", "--with"];
const MANIFESTS: [&str; 9] = [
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

/// The text in which a skill may declare its dependencies. It is gathered on first use, because
/// most skills never need it.
pub(crate) struct DeclaredDependencies<'a> {
    subject: &'a Subject<'a>,
    /// The frontmatter, manifests and lines about set-up, passed through [`fold`].
    setup: OnceCell<String>,
    /// All the prose, passed through [`fold`].
    prose: OnceCell<String>,
    /// The names of the skill's own modules, scripts and shell functions.
    own: OnceCell<FxHashSet<&'a str>>,
}

impl<'a> DeclaredDependencies<'a> {
    pub(crate) fn new(subject: &'a Subject<'a>) -> Self {
        Self { subject, setup: OnceCell::new(), prose: OnceCell::new(), own: OnceCell::new() }
    }

    pub(crate) fn program(&self, name: &str) -> bool {
        let entries =
            ALSO_KNOWN_AS.iter().filter(|(programs, _)| programs.split(' ').any(|p| p == name));
        let mut aliases = entries.flat_map(|(_, aliases)| *aliases);
        self.is_own(name) || self.names(name) || aliases.any(|alias| self.names(alias))
    }

    pub(crate) fn package(&self, module: &str, package: &str) -> bool {
        self.is_own(module) || self.names(package) || has(self.setup(), module)
    }

    fn names(&self, name: &str) -> bool {
        let prose = || self.prose.get_or_init(|| self.gather(prose_of));
        !EVERYDAY.has(name) && has(prose(), name) || has(self.setup(), name)
    }

    fn setup(&self) -> &str {
        self.setup.get_or_init(|| self.gather(setup_of))
    }

    fn gather(&self, parts: for<'d> fn(&'d Document) -> Vec<&'d str>) -> String {
        let mut all: Vec<_> = self.subject.documents.iter().flat_map(parts).collect();
        let frontmatter = self.subject.skill.frontmatter();
        let is_about_needs = |key: &str| !matches!(key, "name" | "description");
        let fields = frontmatter.fields.iter().filter(|field| is_about_needs(&field.key));
        all.extend(fields.map(|field| self.subject.skill.source().slice(field.value.span)));
        fold(&all.join("\n"))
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

/// Lower-cases `text` and writes `_` as `-`, since package names vary in both.
fn fold(text: &str) -> String {
    text.to_ascii_lowercase().replace('_', "-")
}

fn has(folded: &str, name: &str) -> bool {
    text::whole_words(folded, &fold(name)).next().is_some()
}

/// A Markdown document without its code blocks.
fn prose_of<'d>(document: &'d Document) -> Vec<&'d str> {
    let (text, Some(outline)) = (document.text(), document.outline()) else { return Vec::new() };
    let starts = [0].into_iter().chain(outline.code_blocks.iter().map(|block| block.span.end));
    let ends = outline.code_blocks.iter().map(|block| block.span.start).chain([text.len()]);
    starts.zip(ends).filter_map(|(start, end)| text.get(start..end)).collect()
}

fn setup_of<'d>(document: &'d Document) -> Vec<&'d str> {
    let text = document.text();
    if text::mentions(text::file_name(&document.path), &MANIFESTS) {
        return vec![text];
    }
    let lower = text.to_ascii_lowercase();
    let marks = SETUP.iter().chain(&["command -v", "which "]);
    let places = marks.flat_map(|mark| memchr::memmem::find_iter(lower.as_bytes(), mark));
    let lines = places.map(|at| text::line_around(text, at));
    let mut parts: Vec<_> = lines.filter(|line| !line.contains("require(")).collect();
    parts.extend(text.split("# /// script").nth(1).and_then(|rest| rest.split("# ///").next()));
    let headings = document.outline().into_iter().flat_map(|outline| &outline.headings);
    let sections = headings.filter(|h| h.level > 1 && text::mentions(&h.text, &SETUP[..4]));
    parts.extend(sections.map(|heading| &text[heading.section.range()]));
    parts
}
