# The prd.json of one work tree.
import os

from .files import make_runs_folder, read_bytes, read_text, replace_file
from .paths import PRD
from .prd import Prd, Status, Story, find_story, parse_prd, rewrite_story, with_note
from .refusal import refuse
from .text import decode


class Backlog:
    def __init__(self, root: str) -> None:
        self.root = root
        self.file = os.path.join(root, PRD)

    def load(self) -> Prd:
        data = read_bytes(self.file)
        if data is None:
            refuse("There is no prd.json.", "Bring it back with git, or run plop-ralph.")
        return parse_prd(decode(data))

    def save(self, story: Story) -> None:
        """Writes this story's status and notes, which are all that a driver ever changes."""
        text = rewrite_story(read_text(self.file), story)
        replace_file(self.file, text, mode=os.stat(self.file).st_mode, scratch_folder=make_runs_folder(self.root))

    def set_status(self, story_id: str, status: Status, note: str = "") -> None:
        story = find_story(self.load(), story_id) or refuse(f"prd.json has no story {story_id}.", "Check the id.")
        changed: Story = {**with_note(story, note), "status": status}
        if changed != story:
            self.save(changed)
