# The prd.json of one work tree.
import os

from .files import make_runs_folder, read_bytes, replace_file
from .paths import PRD
from .prd import Prd, Status, Story, find_story, format_prd, parse_prd, with_note, with_story
from .refusal import refuse
from .text import decode


class Backlog:
    def __init__(self, root: str) -> None:
        self.root = root
        self.file = os.path.join(root, PRD)
        # The last content that was found valid, so that an iteration need not validate the backlog again.
        self.known: tuple[bytes, Prd] | None = None

    def load(self) -> Prd:
        data = read_bytes(self.file)
        if data is None:
            refuse("There is no prd.json.", "Bring it back with git, or run plop-ralph.")
        if not self.known or self.known[0] != data:
            self.known = (data, parse_prd(decode(data)))
        return self.known[1]

    def trust(self, data: bytes, prd: Prd) -> None:
        """Takes the caller's word that these bytes hold this valid backlog."""
        self.known = (data, prd)

    def save(self, prd: Prd) -> None:
        data = format_prd(prd).encode()
        mode = os.stat(self.file).st_mode if os.path.exists(self.file) else 0o666
        replace_file(self.file, data, mode=mode, scratch_folder=make_runs_folder(self.root))
        self.trust(data, prd)

    def set_status(self, story_id: str, status: Status, note: str = "") -> None:
        prd = self.load()
        story = find_story(prd, story_id) or refuse(f"prd.json has no story {story_id}.", "Check the id.")
        changed: Story = {**with_note(story, note), "status": status}
        if changed != story:
            self.save(with_story(prd, changed))
