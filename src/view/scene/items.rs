//! The parts of a scene. Coordinates are character cells, and lines run through their centres.

use super::{Chip, Edge, Link, Node, Plot, Size, Tile, Zoom};
use garter_runtime::abi::Address;
use garter_tracer::{ObjectId, Step};

#[derive(Clone, Debug)]
pub struct Scene {
    pub size: Size,
    /// Back to front.
    pub items: Vec<Item>,
    /// What the mouse would be over, back to front.
    pub targets: Vec<(Area, Target)>,
    /// Where the user is typing.
    pub caret: Option<Point>,
    /// What it says in words, in full, for those who cannot see it.
    pub words: String,
    /// The detail that the heap is drawn with.
    pub zoom: Option<Zoom>,
}

#[derive(Clone, Debug)]
pub enum Item {
    Wash(Area, Wash),
    /// Hides whatever is behind it.
    Blank(Area),
    /// The border of a panel.
    Frame(Area),
    /// `text` has no control characters, and fits on the screen.
    Text {
        at: Point,
        text: String,
        style: Style,
    },
    Prose(Prose),
    Line {
        points: Vec<Point>,
        ink: Ink,
    },
    /// Horizontal and vertical pieces, with its head at the last point.
    Arrow {
        points: Vec<Point>,
        ink: Ink,
        dotted: bool,
    },
    Cells(Cells),
    Chip(Chip),
    Tile(Tile),
    Link(Link),
    Node(Node),
    Edge(Edge),
    Plot(Plot),
    /// A column of a chart, filled from the bottom by this many eighths of a row.
    Bar {
        area: Area,
        eighths: i32,
        ink: Ink,
    },
}

/// Words that a picture sets in a proportional face, anywhere in `area`.
#[derive(Clone, Debug)]
pub struct Prose {
    pub area: Area,
    /// They follow on from each other. Their only control character is a newline.
    pub runs: Vec<(String, Style)>,
    pub role: Role,
    /// What a terminal draws instead.
    pub on_grid: Vec<Item>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Label,
    /// A label that ends at the right of its area.
    RightLabel,
    Sentence,
    /// One of a card's points, and the heading over them.
    Point,
    Heading,
    /// In the face of the grid, but as large as fits. Its lines are not wrapped.
    Code,
    /// Centred, at the bottom of its area.
    Title,
}

/// Adjacent heap words in one box: an object, a part of one, or words that belong to none.
#[derive(Clone, Debug)]
pub struct Cells {
    /// Borders included.
    pub area: Area,
    /// Columns from one word to the next.
    pub pitch: i32,
    pub outline: Outline,
    pub ink: Ink,
    /// Whether the object goes on past the left and the right.
    pub open: [bool; 2],
    pub object: Option<ObjectId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outline {
    Free,
    Garbage,
    /// An object's old place, after it has been copied.
    LeftBehind,
    Live,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Style {
    pub ink: Ink,
    pub wash: Option<Wash>,
    pub bold: bool,
}

/// What a line or a piece of text means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ink {
    Text,
    Dim,
    Faint,
    Title,
    Keyword,
    Literal,
    Function,
    Good,
    Bad,
    /// `r15`, `rsp` and the like.
    Register,
    /// The collector's cursors and phases.
    Collector,
    Object(Hue),
    /// The timeline, up to here and from here on.
    Past,
    Future,
}

/// One of a few colours that objects take in turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hue(pub usize);

/// What a background means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wash {
    /// The expression, instruction or slot that is being looked at.
    Current,
    /// A call that is waiting for its result.
    Waiting,
    /// What this step changed.
    Changed,
    Selected,
    /// The current phase.
    Phase,
    Error,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Pane(Pane),
    Line(u32),
    Cell(Address),
    /// A part of the heap on a map.
    Region(Address),
    Step(Step),
    Choice(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pane {
    Source,
    /// With how many frames are scrolled away above, and whether there are more below.
    Stack(usize, bool),
    /// With its first word, and the words in a row.
    Heap(u64, u64),
    Map {
        first: u64,
        across: u64,
        is_closest: bool,
    },
    /// With how far it can scroll.
    Panel(usize),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Point {
    pub x: i32,
    pub y: i32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Area {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

impl Scene {
    pub fn new(size: Size) -> Scene {
        Scene {
            size,
            items: Vec::new(),
            targets: Vec::new(),
            caret: None,
            words: String::new(),
            zoom: None,
        }
    }

    /// Front to back.
    pub fn targets_at(&self, point: Point) -> impl Iterator<Item = Target> {
        self.targets
            .iter()
            .rev()
            .filter(move |(area, _)| area.contains(point))
            .map(|(_, target)| *target)
    }

    pub fn panes(&self) -> impl Iterator<Item = Pane> {
        self.targets.iter().filter_map(|(_, target)| {
            if let Target::Pane(pane) = target { Some(*pane) } else { None }
        })
    }
}

impl Item {
    pub fn moved_right(mut self, columns: i32) -> Item {
        match &mut self {
            Item::Wash(area, _)
            | Item::Blank(area)
            | Item::Frame(area)
            | Item::Bar { area, .. }
            | Item::Tile(Tile { area, .. })
            | Item::Node(Node { area, .. })
            | Item::Cells(Cells { area, .. }) => area.x += columns,
            Item::Chip(Chip { area, parts, .. }) => parts
                .iter_mut()
                .map(|part| &mut part.area)
                .chain([area])
                .for_each(|area| area.x += columns),
            Item::Link(Link { from, to, .. }) => {
                [from, to].into_iter().for_each(|area| area.x += columns)
            }
            Item::Edge(Edge { from, to, within, route, .. }) => {
                [from, to, within].into_iter().for_each(|area| area.x += columns);
                route.iter_mut().for_each(|point| point.x += columns)
            }
            Item::Text { at, .. } | Item::Plot(Plot { origin: at, .. }) => at.x += columns,
            Item::Prose(Prose { area, on_grid, .. }) => {
                area.x += columns;
                *on_grid = on_grid.drain(..).map(|item| item.moved_right(columns)).collect();
            }
            Item::Line { points, .. } | Item::Arrow { points, .. } => {
                points.iter_mut().for_each(|point| point.x += columns)
            }
        }
        self
    }
}

impl Hue {
    pub const COUNT: usize = 6;
}

impl Ink {
    pub fn of(object: ObjectId) -> Ink {
        Ink::Object(Hue(object.0.saturating_sub(1) as usize % Hue::COUNT))
    }

    pub fn bold(self) -> Style {
        Style { bold: true, ..self.into() }
    }
}

impl Style {
    pub fn on(self, wash: impl Into<Option<Wash>>) -> Style {
        Style { wash: wash.into(), ..self }
    }
}

impl From<Ink> for Style {
    fn from(ink: Ink) -> Style {
        Style { ink, wash: None, bold: false }
    }
}

pub const fn point(x: i32, y: i32) -> Point {
    Point { x, y }
}

impl Area {
    pub fn new(x: i32, y: i32, width: i32, height: i32) -> Area {
        Area { x, y, width: width.max(0), height: height.max(0) }
    }

    /// One past the last column.
    pub fn right(self) -> i32 {
        self.x + self.width
    }

    /// One past the last row.
    pub fn bottom(self) -> i32 {
        self.y + self.height
    }

    pub fn middle(self) -> Point {
        point(self.x + self.width / 2, self.y + self.height / 2)
    }

    pub fn is_empty(self) -> bool {
        self.width == 0 || self.height == 0
    }

    pub fn contains(self, Point { x, y }: Point) -> bool {
        (self.x..self.right()).contains(&x) && (self.y..self.bottom()).contains(&y)
    }

    pub fn points(self) -> impl Iterator<Item = Point> {
        (self.y..self.bottom()).flat_map(move |y| (self.x..self.right()).map(move |x| point(x, y)))
    }

    pub fn inset(self, columns: i32, rows: i32) -> Area {
        Area::new(self.x + columns, self.y + rows, self.width - 2 * columns, self.height - 2 * rows)
    }

    /// The first `rows`, and the rest.
    pub fn split_top(self, rows: i32) -> (Area, Area) {
        let rows = rows.clamp(0, self.height);
        (
            Area { height: rows, ..self },
            Area { y: self.y + rows, height: self.height - rows, ..self },
        )
    }

    /// The rest, and the last `rows`.
    pub fn split_bottom(self, rows: i32) -> (Area, Area) {
        self.split_top(self.height - rows)
    }

    /// The rest, and the last `columns`, with `gap` between them.
    pub fn split_right(self, columns: i32, gap: i32) -> (Area, Area) {
        let columns = columns.clamp(0, self.width);
        (
            Area::new(self.x, self.y, self.width - columns - gap, self.height),
            Area { x: self.right() - columns, width: columns, ..self },
        )
    }
}
