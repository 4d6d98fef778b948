//! The structure of Markdown: headings, prose, code and links, each in file order.

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::Span;

/// The parts of a Markdown text, each list in file order.
#[derive(Debug, Clone, Default)]
pub struct Outline {
    /// The headings, whether marked with `#` or underlined.
    pub headings: Vec<Heading>,
    /// The prose outside headings and code blocks.
    pub blocks: Vec<Block>,
    /// The fenced and indented code blocks.
    pub code_blocks: Vec<CodeBlock>,
    /// The inline code between backticks.
    pub code_spans: Vec<CodeSpan>,
    /// The links and images, with references resolved to their targets.
    pub links: Vec<Link>,
    /// HTML comments.
    pub comments: Vec<Span>,
}

/// A heading and the section that it starts.
#[derive(Debug, Clone)]
pub struct Heading {
    /// From 1 for `#` to 6.
    pub level: u8,
    /// Its words, without markup.
    pub text: String,
    /// The anchor that GitHub gives it; repeats end in `-1`, `-2` and so on.
    pub slug: String,
    /// The heading itself, with its `#` marks or underline.
    pub span: Span,
    /// From the heading to the next one of the same or a higher level.
    pub section: Span,
}

/// A continuous piece of prose.
#[derive(Debug, Clone, Copy)]
pub struct Block {
    /// Whether it is a paragraph, a list item or a table cell.
    pub kind: BlockKind,
    /// Its text, with the inline markup but no list marker and no nested list.
    pub span: Span,
    /// How many lists it is inside.
    pub depth: usize,
    /// Whether it is inside a block quote.
    pub quoted: bool,
    /// The index of the last heading before it.
    pub heading: Option<usize>,
}

/// Where a [`Block`] stands in the document.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BlockKind {
    /// An ordinary paragraph, or a line of prose inside HTML tags.
    Paragraph,
    /// The first prose of a list item; later paragraphs of the item are paragraphs.
    Item {
        /// Its number as rendered, if the list is numbered.
        number: Option<u64>,
        /// Whether it starts with `[ ]` or `[x]`.
        checkbox: bool,
    },
    /// A cell of a table.
    Cell,
}

/// A fenced or indented block of code.
#[derive(Debug, Clone)]
pub struct CodeBlock {
    /// The first word after the fence, in lower case; empty if there is none.
    pub language: String,
    /// The whole block, with its fences.
    pub span: Span,
    /// Between the fences. Inside a list or quote it holds their indentation too.
    pub content: Span,
    /// The code without such indentation, line for line as in `content`.
    pub text: String,
    /// Whether it opens with backticks or tildes, and is not merely indented.
    pub fenced: bool,
    /// False if its closing fence is missing.
    pub closed: bool,
}

/// Inline code.
#[derive(Debug, Clone)]
pub struct CodeSpan {
    /// Where it is, with its backticks.
    pub span: Span,
    /// The code, without the backticks.
    pub text: String,
}

/// A link or an image.
#[derive(Debug, Clone)]
pub struct Link {
    /// The whole of it, label included.
    pub span: Span,
    /// The destination, not percent-decoded. An email address gets `mailto:` before it.
    pub target: String,
    /// Whether it is written `![…](…)`.
    pub image: bool,
}

impl Outline {
    /// Parses the part `within` of `text`. Spans are places in the whole of `text`.
    pub fn parse(text: &str, within: Span) -> Self {
        let markdown = text.get(within.range()).unwrap_or_default();
        let options = Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS;
        let mut builder = Builder::default();
        for (event, range) in Parser::new_ext(markdown, options).into_offset_iter() {
            builder.accept(text, event, Span::from(range).shifted(within.start));
        }
        builder.end_block();
        finish_headings(&mut builder.outline.headings, within.end);
        builder.outline
    }

    /// Whether the byte at `offset` is in a code block, fences included.
    pub fn in_code_block(&self, offset: usize) -> bool {
        let next = self.code_blocks.partition_point(|block| block.span.end <= offset);
        self.code_blocks.get(next).is_some_and(|block| block.span.contains(offset))
    }

    /// Whether the byte at `offset` is in inline code, backticks included.
    pub fn in_code_span(&self, offset: usize) -> bool {
        let next = self.code_spans.partition_point(|code| code.span.end <= offset);
        self.code_spans.get(next).is_some_and(|code| code.span.contains(offset))
    }
}

/// The anchor that GitHub gives a heading.
pub fn slug(heading: &str) -> String {
    let mut slug = String::with_capacity(heading.len());
    for c in heading.trim().chars() {
        match c {
            ' ' => slug.push('-'),
            'a'..='z' | 'A'..='Z' | '0'..='9' | '-' | '_' => slug.push(c.to_ascii_lowercase()),
            _ if !c.is_ascii() && c.is_alphanumeric() => slug.push(c),
            _ => {}
        }
    }
    if slug.is_ascii() { slug } else { slug.to_lowercase() }
}

fn finish_headings(headings: &mut [Heading], end: usize) {
    headings.iter_mut().for_each(|heading| heading.slug = slug(&heading.text));
    let mut seen = FxHashSet::with_capacity_and_hasher(headings.len(), FxBuildHasher);
    if !headings.iter().all(|heading| seen.insert(&*heading.slug)) {
        number_repeats(headings);
    }
    let mut ends = [end; 6];
    for heading in headings.iter_mut().rev() {
        let level = usize::from(heading.level) - 1;
        heading.section = Span::new(heading.span.start, ends[level]);
        ends[level..].fill(heading.span.start);
    }
}

fn number_repeats(headings: &mut [Heading]) {
    let mut repeats = FxHashMap::with_capacity_and_hasher(headings.len(), FxBuildHasher);
    for heading in headings {
        if let Some(mut count) = repeats.get(&heading.slug).copied() {
            let base = heading.slug.clone();
            while repeats.contains_key(&heading.slug) {
                count += 1;
                heading.slug = format!("{base}-{count}");
            }
            repeats.insert(base, count);
        }
        repeats.insert(heading.slug.clone(), 0_usize);
    }
}

#[derive(Default)]
struct Builder {
    outline: Outline,
    /// The next number of each open list.
    lists: Vec<Option<u64>>,
    quotes: usize,
    next_kind: Option<BlockKind>,
    block: Option<Block>,
    in_heading: bool,
    in_code: bool,
}

impl Builder {
    fn accept(&mut self, text: &str, event: Event<'_>, span: Span) {
        match event {
            Event::Text(code) if self.in_code => {
                if let Some(block) = self.outline.code_blocks.last_mut() {
                    block.text.push_str(&code);
                    block.content.end = span.end.max(block.content.start);
                }
            }
            // This is the indent of a block of HTML.
            Event::Text(_) if span.start == span.end => {}
            Event::Rule => self.end_block(),
            Event::Text(words) => self.inline(span, &words),
            Event::Code(code) => {
                self.inline(span, &code);
                self.outline.code_spans.push(CodeSpan { span, text: code.into_string() });
            }
            Event::SoftBreak if self.in_heading => self.inline(span, " "),
            Event::InlineHtml(html) if html.starts_with("<!--") => self.outline.comments.push(span),
            Event::InlineHtml(_) => self.inline(span, ""),
            Event::TaskListMarker(_) => {
                if let Some(BlockKind::Item { checkbox, .. }) = &mut self.next_kind {
                    *checkbox = true;
                }
            }
            Event::Start(tag) => self.start(text, tag, span),
            Event::End(tag) => self.end(text, tag, span),
            _ => {}
        }
    }

    fn start(&mut self, text: &str, tag: Tag<'_>, span: Span) {
        let image = matches!(tag, Tag::Image { .. });
        match tag {
            Tag::Emphasis | Tag::Strong => return self.inline(span, ""),
            Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. } => {
                let scheme = if link_type == LinkType::Email { "mailto:" } else { "" };
                self.outline.links.push(Link {
                    span,
                    target: format!("{scheme}{dest_url}"),
                    image,
                });
                return self.inline(span, "");
            }
            _ => self.end_block(),
        }
        match tag {
            Tag::Heading { level, .. } => {
                self.in_heading = true;
                let span = trim_end(text, span);
                let (text, slug) = (String::new(), String::new());
                self.outline.headings.push(Heading {
                    level: level as u8,
                    text,
                    slug,
                    span,
                    section: span,
                });
            }
            Tag::CodeBlock(kind) => {
                self.in_code = true;
                self.outline.code_blocks.push(code_block(text, &kind, span));
            }
            Tag::HtmlBlock => self.html(text, trim_end(text, span)),
            Tag::BlockQuote(_) => self.quotes += 1,
            Tag::List(first) => self.lists.push(first),
            Tag::Item => {
                let next = self.lists.last_mut().and_then(Option::as_mut);
                let number = next.map(|next| std::mem::replace(next, *next + 1));
                self.next_kind = Some(BlockKind::Item { number, checkbox: false });
            }
            Tag::TableCell => self.next_kind = Some(BlockKind::Cell),
            _ => {}
        }
    }

    fn end(&mut self, text: &str, tag: TagEnd, span: Span) {
        match tag {
            TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link | TagEnd::Image => return,
            _ => self.end_block(),
        }
        match tag {
            TagEnd::Heading(_) => self.in_heading = false,
            TagEnd::CodeBlock => {
                self.in_code = false;
                if let Some(block) =
                    self.outline.code_blocks.last_mut().filter(|block| block.fenced)
                {
                    let tail = text.get(block.content.end..span.end).unwrap_or_default();
                    block.closed = tail.contains("```") || tail.contains("~~~");
                }
            }
            TagEnd::BlockQuote(_) => self.quotes -= 1,
            TagEnd::List(_) => drop(self.lists.pop()),
            TagEnd::Item | TagEnd::TableCell => self.next_kind = None,
            _ => {}
        }
    }

    /// Skills often wrap prose in tags such as `<rules>`, which Markdown reads as HTML.
    fn html(&mut self, text: &str, span: Span) {
        let mut at = span.start;
        while at < span.end {
            let rest = &text[at..span.end];
            let is_comment = rest.trim_start().starts_with("<!--");
            let length = match is_comment {
                true => rest.find("-->").map_or(rest.len(), |end| end + 3),
                false => rest.find('\n').map_or(rest.len(), |end| end + 1),
            };
            let part = rest[..length].trim();
            let start = at + length - rest[..length].trim_start().len();
            let place = Span::new(start, start + part.len());
            if is_comment {
                self.outline.comments.push(place);
            } else if !(part.is_empty()
                || part.starts_with('<') && part.find('>') == Some(part.len() - 1))
            {
                self.inline(place, "");
                self.end_block();
            }
            at += length;
        }
    }

    fn inline(&mut self, span: Span, words: &str) {
        if let Some(heading) = self.outline.headings.last_mut().filter(|_| self.in_heading) {
            heading.text.push_str(words);
        } else if let Some(block) = &mut self.block {
            block.span.end = block.span.end.max(span.end);
        } else {
            self.block = Some(Block {
                kind: self.next_kind.take().unwrap_or(BlockKind::Paragraph),
                span,
                depth: self.lists.len(),
                quoted: self.quotes > 0,
                heading: self.outline.headings.len().checked_sub(1),
            });
        }
    }

    fn end_block(&mut self) {
        self.outline.blocks.extend(self.block.take());
    }
}

fn trim_end(text: &str, span: Span) -> Span {
    Span::new(span.start, span.start + text[span.range()].trim_end().len())
}

fn code_block(text: &str, kind: &CodeBlockKind<'_>, span: Span) -> CodeBlock {
    let (language, start) = match kind {
        CodeBlockKind::Fenced(info) => {
            let word = info.split([' ', ',', '{', ':']).next().unwrap_or_default();
            let fence_line = text[span.range()].find('\n');
            (word.to_lowercase(), fence_line.map_or(span.end, |end| span.start + end + 1))
        }
        CodeBlockKind::Indented => (String::new(), span.start),
    };
    let fenced = kind.is_fenced();
    CodeBlock {
        language,
        span,
        content: Span::at(start),
        text: String::new(),
        fenced,
        closed: !fenced,
    }
}
