//! Reads a hand-made heap, as the program that builds it, collects once, and says where things are.
//!
//! ```text
//! A = (1, B)
//! B = (2, A)
//! C = (3, nil)
//! roots x = A, n = 7
//! expect B at 0x20
//! ```
//!
//! Objects are allocated in order, by the collector itself, so that its own state agrees with them.

use super::cursor::Cursor;
use super::lexer::Kind;
use crate::Diagnostic;
use crate::tree::*;
use garter_runtime::abi::{ObjectId, Service, Span, Value};
use std::collections::VecDeque;

#[derive(Clone, Copy)]
enum Word {
    Literal(ExprId),
    /// By its number, which may be that of one still to come.
    Object(usize, Span),
}

#[derive(Default)]
struct Heap {
    /// Each with its name's span and its whole span.
    objects: Vec<(Span, Span, Vec<Word>)>,
    roots: Vec<(BinderId, Word)>,
    expectations: Vec<(usize, Span, ExprId)>,
}

pub fn parse(mut cursor: Cursor) -> Tree {
    let mut heap = Heap::default();
    // A file with nothing in it would otherwise be a test that every collector passes.
    while cursor.kind() != Kind::End || heap.objects.is_empty() {
        if heap.read_line(&mut cursor).is_none() {
            return finish(cursor, ExprKind::Error);
        }
    }
    let mentions = heap
        .objects
        .iter()
        .flat_map(|(.., fields)| fields)
        .chain(heap.roots.iter().map(|(_, word)| word));
    let mentions = mentions.filter_map(|word| {
        if let Word::Object(number, span) = *word { Some((number, span)) } else { None }
    });
    let mut mentions =
        mentions.chain(heap.expectations.iter().map(|&(number, span, _)| (number, span)));
    if let Some((_, span)) = mentions.find(|(number, _)| *number >= heap.objects.len()) {
        cursor.error(Diagnostic::new(span, format!("there is no object {}", cursor.source(span))));
        return finish(cursor, ExprKind::Error);
    }
    let program = heap.program(&mut cursor);
    finish(cursor, program)
}

fn finish(mut cursor: Cursor, kind: ExprKind) -> Tree {
    let body = cursor.nodes.add(kind, Span::default());
    cursor.nodes.finish("heap", body)
}

impl Heap {
    /// `None` after an error, since what follows would only be more of the same.
    fn read_line(&mut self, cursor: &mut Cursor) -> Option<()> {
        let (start, due) = (cursor.span(), ObjectId(self.objects.len() as u32 + 1).to_string());
        if cursor.eat("roots") {
            return several(cursor, |cursor| {
                let binder = cursor.binder(Name::value, Role::Let)?;
                need(cursor, "=")?;
                self.roots.push((binder, word(cursor)?));
                Some(())
            });
        } else if cursor.eat("expect") {
            return several(cursor, |cursor| {
                let (number, span) = object(cursor)?;
                need(cursor, "at")?;
                let address = (cursor.kind() == Kind::Number).then(|| cursor.literal()).flatten();
                self.expectations.push((
                    number,
                    span,
                    address.or_else(|| complain(cursor, "an address"))?,
                ));
                Some(())
            });
        } else if !cursor.eat(&due) {
            let error = cursor.unexpected(&format!("`{due}`, `roots` or `expect`"));
            cursor.syntax_error(
                error.help("objects are named A, B, C… in order, as the screen names them"),
            );
            return None;
        }
        need(cursor, "=")?;
        need(cursor, "(")?;
        let mut fields = Vec::new();
        while cursor.peek() != ")" && (fields.is_empty() || cursor.eat(",")) {
            fields.extend(if cursor.peek() == ")" { None } else { Some(word(cursor)?) });
        }
        need(cursor, ")")?;
        self.objects.push((start, cursor.since(start), fields));
        Some(())
    }

    /// `let roots = nil in (let objects in fill the gaps; set the roots); gc(); say where each is`
    fn program(&self, cursor: &mut Cursor) -> ExprKind {
        let (mut builder, mut bindings, mut building) =
            (Builder(&mut cursor.nodes), Vec::new(), Vec::new());
        for (number, &(name, span, ref fields)) in self.objects.iter().enumerate() {
            let mut first_values = Vec::new();
            for (index, &field) in fields.iter().enumerate() {
                let (value, is_ready) = (
                    builder.word(field),
                    !matches!(field, Word::Object(other, _) if other >= number),
                );
                first_values.push(if is_ready { value } else { builder.constant(Value::NIL) });
                if !is_ready {
                    let operands = vec![
                        builder.word(Word::Object(number, name)),
                        builder.constant(Value::count(index as u32)),
                        value,
                    ];
                    building
                        .push(builder.0.add(ExprKind::Primitive(Primitive::Store, operands), span));
                }
            }
            let binder = builder.0.binders.alloc(Binder {
                name: name_of(number),
                span: name,
                role: Role::Let,
            });
            bindings.push(Binding {
                pattern: Pattern::Name(binder),
                value: builder.0.add(ExprKind::Tuple(first_values), span),
            });
        }
        for &(binder, word) in &self.roots {
            let (target, value) = (builder.variable(binder), builder.word(word));
            building.push(
                builder.0.add(ExprKind::Assign { target, value }, builder.0.binders[binder].span),
            );
        }
        building.push(builder.constant(Value::NIL));
        let body = builder.0.add(ExprKind::Sequence(building), Span::default());
        let at = self
            .roots
            .first()
            .map_or(Span::default(), |&(binder, _)| builder.0.binders[binder].span);
        let mut parts = vec![
            builder.0.add(ExprKind::Let { bindings, body }, Span::default()),
            builder.0.add(ExprKind::Primitive(Primitive::Collect, Vec::new()), at),
        ];
        let paths = self.paths(&mut builder);
        for (number, path) in paths.iter().enumerate() {
            let expected = self.expectations.iter().rfind(|(other, ..)| *other == number);
            let name = builder.0.add(ExprKind::String(name_of(number).text), Span::default());
            let (span, address) = expected.map_or_else(
                || (self.objects[number].0, builder.constant(Value::NIL)),
                |it| (it.1, it.2),
            );
            let locate = |path| {
                ExprKind::Primitive(
                    Primitive::Service(Service::Locate, 3),
                    vec![path, name, address],
                )
            };
            parts.extend(path.map(|path| builder.0.add(locate(path), span)));
        }
        parts.push(builder.constant(Value::count(0)));
        let body = builder.0.add(ExprKind::Sequence(parts), Span::default());
        let root = |&(binder, _): &(BinderId, Word)| Binding {
            pattern: Pattern::Name(binder),
            value: builder.0.add(ExprKind::Constant(Value::NIL), builder.0.binders[binder].span),
        };
        let bindings = self.roots.iter().map(root).collect();
        for &(_, span, _) in
            self.expectations.iter().filter(|(number, ..)| paths[*number].is_none())
        {
            cursor.error(Diagnostic::new(
                span,
                format!("no root reaches {}, so it will be nowhere", cursor.source(span)),
            ));
        }
        ExprKind::Let { bindings, body }
    }

    /// For each object that is reachable, a shortest way to it, such as `x[1][0]`.
    fn paths(&self, builder: &mut Builder) -> Vec<Option<ExprId>> {
        let mut paths = vec![None; self.objects.len()];
        let mut pending: VecDeque<_> =
            self.roots.iter().map(|&(binder, word)| (word, builder.variable(binder))).collect();
        while let Some((word, path)) = pending.pop_front() {
            let Word::Object(number, span) = word else { continue };
            if paths[number].is_none() {
                paths[number] = Some(path);
                for (index, &field) in (0..).zip(&self.objects[number].2) {
                    let operands = vec![path, builder.constant(Value::count(index))];
                    pending.push_back((
                        field,
                        builder.0.add(ExprKind::Primitive(Primitive::Index, operands), span),
                    ));
                }
            }
        }
        paths
    }
}

struct Builder<'a>(&'a mut Nodes);

impl Builder<'_> {
    fn word(&mut self, word: Word) -> ExprId {
        match word {
            Word::Literal(literal) => literal,
            Word::Object(number, span) => self.0.add(ExprKind::Name(name_of(number)), span),
        }
    }

    fn variable(&mut self, binder: BinderId) -> ExprId {
        let Binder { name, span, .. } = &self.0.binders[binder];
        self.0.add(ExprKind::Name(name.clone()), *span)
    }

    fn constant(&mut self, value: Value) -> ExprId {
        self.0.add(ExprKind::Constant(value), Span::default())
    }
}

fn name_of(number: usize) -> Name {
    Name::value(&ObjectId(number as u32 + 1).to_string())
}

fn several(cursor: &mut Cursor, mut read: impl FnMut(&mut Cursor) -> Option<()>) -> Option<()> {
    read(cursor)?;
    while cursor.eat(",") {
        read(cursor)?;
    }
    Some(())
}

fn word(cursor: &mut Cursor) -> Option<Word> {
    cursor
        .literal()
        .map(Word::Literal)
        .or_else(|| object(cursor).map(|(number, span)| Word::Object(number, span)))
}

fn object(cursor: &mut Cursor) -> Option<(usize, Span)> {
    let name =
        ObjectId::from_name(cursor.peek()).or_else(|| complain(cursor, "an object's name"))?;
    Some((name.0 as usize - 1, cursor.advance()))
}

fn need(cursor: &mut Cursor, wanted: &str) -> Option<()> {
    cursor.eat(wanted).then_some(()).or_else(|| complain(cursor, &format!("`{wanted}`")))
}

fn complain<T>(cursor: &mut Cursor, due: &str) -> Option<T> {
    cursor.syntax_error(cursor.unexpected(due));
    None
}
