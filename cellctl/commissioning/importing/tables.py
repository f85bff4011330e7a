"""Works out which columns of a section make a table, and what each of them holds."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

from cellctl.commissioning.importing import addresses, headings
from cellctl.commissioning.importing.grid import Row, letter, letters
from cellctl.commissioning.importing.headings import ColumnRole
from cellctl.commissioning.importing.points import Family, Place, UnreadableError
from cellctl.commissioning.importing.sections import Section, has_address

_WORDY = (ColumnRole.NAME, ColumnRole.TAG, ColumnRole.COMMENT, ColumnRole.NOTE)
_FIGURE = re.compile(r"[-+(]*[0-9][0-9.,:/ -]*\)?")


@dataclass(frozen=True)
class Table:
    rows: list[Row]
    title: str
    columns: list[int]
    address: int
    name: int | None
    comments: list[int]  # in each row, the first that is not blank counts
    type: int | None
    direction: int | None
    types_only: bool  # whether every word in the type column is meant as a data type

    @property
    def span(self) -> str:
        return f"{letter(self.columns[0])}:{letter(self.columns[-1])}"


class SectionLayout:
    """The columns of one section, judged by their headings and by what most of their cells hold."""

    def __init__(self, section: Section, wanted: Family | None) -> None:
        self._section = section
        self.roles = section.roles
        self.start = section.rows[0].place
        self.place = Place(0, self.start.sheet)
        rows = [row for row in section.rows if has_address(row)]
        self._texts: dict[int, list[str]] = {}
        for row in rows or (section.rows if self.roles else []):
            for column, cell in row.cells.items():
                self._texts.setdefault(column, []).append(cell.text)
        self.families = {n: kind for n in sorted(self._texts) if (kind := self._family(n))}
        if wanted and wanted not in self.families.values():
            self._take_at_its_word(wanted)
        elif not self.families:
            self._take_at_its_word(Family.MODBUS)

    def _family(self, column: int) -> Family | None:
        role, texts = self.roles.get(column), self._texts[column]
        counts = Counter(kind for text in texts if (kind := addresses.family(text)))
        if not counts or role in (ColumnRole.COMMENT, ColumnRole.NOTE, ColumnRole.OTHER):
            return None
        kind, count = counts.most_common(1)[0]
        if role is ColumnRole.ADDRESS:
            return kind
        if role in (ColumnRole.NAME, ColumnRole.TAG) and ColumnRole.ADDRESS in self.roles.values():
            return None
        # Five digits under any other heading may as well be a wire's or a part's number.
        if kind is Family.MODBUS and column in self.roles:
            return None
        return kind if 2 * count > len(texts) else None

    def _take_at_its_word(self, kind: Family) -> None:
        """Believe a heading whose cells have no telling shape, as plain Logix tags have not."""
        tags = [ColumnRole.TAG] if kind is Family.LOGIX else []
        for role in (ColumnRole.ADDRESS, *tags):
            if named := [n for n in self._texts if self.roles.get(n) is role]:
                self.families |= {n: kind for n in named if n not in self.families}
                return

    def tables(self, kind: Family) -> list[Table]:
        anchors = sorted(n for n, family in self.families.items() if family is kind)
        groups: dict[int, list[int]] = {}
        for block in self._blocks():
            if inside := [n for n in anchors if n in block]:
                groups |= self._divide(block, inside)
        for block in self._blocks():
            if groups and not any(n in self.families for n in block):
                self._adopt(block, groups)
        return [self._table(address, sorted(columns)) for address, columns in groups.items()]

    def unread(self, tables: list[Table]) -> list[int]:
        """Return the columns with words that no table takes, and that no heading explains."""
        read = {n for t in tables for n in (t.address, t.name, t.type, t.direction, *t.comments)}
        return [n for n in sorted(self._texts) if n not in read and self._is_unheaded_text(n)]

    def _blocks(self) -> list[list[int]]:
        blocks: list[list[int]] = []
        for column in sorted({*self._texts, *self.roles}):
            if blocks and blocks[-1][-1] == column - 1:
                blocks[-1].append(column)
            else:
                blocks.append([column])
        return blocks

    def _divide(self, block: list[int], anchors: list[int]) -> dict[int, list[int]]:
        """Share out columns between tables that have no gap between them."""
        for left, right in pairwise(anchors):
            if right == left + 1 and not self._mostly(left, lambda text: ":" in text[:-1]):
                raise self._ambiguous(
                    f"columns {letter(left)} and {letter(right)} both hold addresses"
                )
        width, rest = divmod(len(block), len(anchors))
        repeats = not rest and all(b - a == width for a, b in pairwise(anchors))
        lead = anchors[0] - block[0] if repeats else 0
        if not repeats and anchors[-1] == block[-1] and self._is_text(block[0]):
            starts = [block[0], *(n + 1 for n in anchors)]  # each comment precedes its address
        else:
            starts = [block[0], *(n - lead for n in anchors[1:]), block[-1] + 1]
        return {n: list(range(*ends)) for n, ends in zip(anchors, pairwise(starts), strict=True)}

    def _adopt(self, block: list[int], groups: dict[int, list[int]]) -> None:
        """Give columns beyond a gap to the table beside them, if it lacks what they hold."""
        columns = groups[max((n for n in groups if n < block[0]), default=min(groups))]
        offered = {self.roles.get(n) for n in block} - {None}
        if offered:
            fits = offered.isdisjoint(self.roles.get(n) for n in columns)
        else:
            has_text = any(map(self._is_text, columns))
            fits = self._section.numbered.isdisjoint(columns) and not has_text
        if fits:
            columns += block

    def _table(self, address: int, columns: list[int]) -> Table:
        others = [n for n in columns if n != address and n not in self.families]

        def headed(*roles: ColumnRole) -> list[int]:
            return [n for role in roles for n in others if self.roles.get(n) is role]

        def holding(words: Callable[[str], bool]) -> list[int]:
            free = (n for n in others if self.roles.get(n) in (None, ColumnRole.KIND))
            return [n for n in free if self._mostly(n, words)]

        names, comments = headed(ColumnRole.NAME, ColumnRole.TAG), headed(ColumnRole.COMMENT)
        unheaded = [n for n in others if self._is_unheaded_text(n)]
        if not names and not comments:
            names, comments = self._name_and_comment(address, unheaded)
            comments = comments or headed(ColumnRole.NOTE)
        if not names and not comments:  # a lone column is the comment, even if it says "Input"
            comments = [n for n in others if n not in self.roles and not self._is_figures(n)]
            comments = comments if len(others) == 1 else []
            others = [n for n in others if n not in comments]
        types = headed(ColumnRole.DATA_TYPE) + holding(
            lambda text: headings.keyword(text) in headings.TYPES
        )
        ways = headed(ColumnRole.DIRECTION) + holding(
            lambda text: headings.keyword(text) in headings.IS_OUTPUT
        )
        titles = (self._section.titles[n] for n in columns if n in self._section.titles)
        return Table(
            rows=self._section.rows,
            title=next(titles, ""),
            columns=columns,
            address=address,
            name=next(iter(names), None),
            comments=comments,
            type=next(iter(types), None),
            direction=next(iter(ways), None),
            types_only=bool(headed(ColumnRole.DATA_TYPE)),
        )

    def _name_and_comment(self, address: int, columns: list[int]) -> tuple[list[int], list[int]]:
        if len(columns) < 2:
            return [], columns
        names = [n for n in columns if self._could_be_names(n)]
        fills = [len(self._texts[n]) for n in columns]
        # A column that few rows reach is more likely the tail of a comment with a comma in it.
        if len(columns) == 2 and len(names) == 1 and 2 * min(fills) > max(fills):
            return names, [n for n in columns if n not in names]
        if address in self._section.numbered and columns[0] == address + 1:
            return [], columns[:1]
        raise self._ambiguous(f"any of columns {letters(columns)} could hold the comments")

    def _could_be_names(self, column: int) -> bool:
        texts = self._texts[column]
        return len(set(texts)) == len(texts) and all(re.fullmatch(r"[\w-]+", t) for t in texts)

    def _mostly(self, column: int, holds: Callable[[str], object]) -> bool:
        texts = self._texts.get(column, [])
        return 2 * sum(bool(holds(text)) for text in texts) > len(texts)

    def _is_figures(self, column: int) -> bool:
        return self._mostly(column, _FIGURE.fullmatch)

    def _is_text(self, column: int) -> bool:
        return self.roles.get(column) in _WORDY or self._is_unheaded_text(column)

    def _is_unheaded_text(self, column: int) -> bool:
        if column not in self._texts or column in self.families or self.roles.get(column):
            return False
        return not (self._is_figures(column) or self._mostly(column, _is_keyword))

    def _ambiguous(self, cause: str) -> UnreadableError:
        where = f"in {self.place}, " if self.place.sheet else ""
        return UnreadableError(
            f'{where}{cause}; head the right ones "Address" and "Comment", '
            "or name the columns to read, as in --columns A,C"
        )


def _is_keyword(text: str) -> bool:
    word = headings.keyword(text)
    known = word in headings.TYPES or word in headings.IS_OUTPUT or word in headings.STATES
    return known or addresses.area(text) is not None
