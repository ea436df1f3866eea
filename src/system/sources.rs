//! The text of the program, and of a collector of the user's own if it has one.

use garter_compiler::Source;
use garter_runtime::abi::Span;
use garter_tracer::Program;

pub struct Sources {
    pub program: Source,
    pub collector: Option<Source>,
}

impl Sources {
    pub fn of(program: &Program) -> Sources {
        let users = program.user.as_ref().zip(program.collector_source());
        Sources {
            program: Source::new(&program.path, program.source()),
            collector: users
                .map(|(user, text)| Source::new(&user.path, text).after(user.source_start)),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Source> {
        [&self.program].into_iter().chain(&self.collector)
    }

    /// As in `gc.gtr:12`.
    pub fn place(&self, span: Span) -> String {
        let source = self.containing(span);
        format!("{}:{}", source.path(), source.line_of(span.start))
    }

    pub fn containing(&self, span: Span) -> &Source {
        self.collector
            .as_ref()
            .filter(|source| source.start() <= span.start)
            .unwrap_or(&self.program)
    }
}
