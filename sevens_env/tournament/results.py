"""`Results`: a tournament's figures, with the reports that can be made of them."""

from sevens_env.tournament import files, page, terminal
from sevens_env.tournament.figures import Figures
from sevens_env.tournament.files import File


class Results(Figures):
    """A tournament's figures, and all that it takes to repeat it."""

    def to_csv(self, path: File) -> None:
        """Write a row for each agent, pairing, candidate and difference.

        The column ``kind`` says which. A name that begins with ``=``, ``+``, ``-`` or ``@`` gets a
        leading apostrophe, so that a spreadsheet does not run it. A report that is rewritten keeps
        its permissions.
        """
        files.write_csv(self, path)

    def to_html(self, path: File) -> None:
        """Write one page to publish: the standings, the grid of pairings and the forfeits.

        It has no script and needs no other file. It shows the seed.
        """
        page.write_html(self, path)

    def plot(self, path: File) -> None:
        """Draw the means with their intervals, in the format that the name ends in.

        That is ``.png``, ``.svg`` or ``.pdf``. It needs the ``plot`` extra. Each character of a
        name comes from an installed font that has it, or else is shown as its escape.
        """
        files.write_plot(self, path)

    def show(self) -> None:
        """Print the tables."""
        terminal.show(self)

    def __repr__(self) -> str:
        return terminal.as_text(self)
