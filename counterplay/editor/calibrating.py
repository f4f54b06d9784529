"""The Calibrate tab: its marks, its fits, and the undoing of both."""

from counterplay.editor.document import Document
from counterplay.editor.history import History
from counterplay.editor.landmarks import Marking, Marks
from counterplay.io.outputs import locked
from counterplay.workflows.calibrating import Calibrated, calibrate, restore_calibration
from counterplay.workflows.calibration_files import CalibrationFiles


class Calibrating:
    def __init__(self, document: Document) -> None:
        self._document = document
        self.marks = Marks.kept_in(document.scene)
        self.history = History()

    def mark(self, marking: Marking) -> None:
        if (marks := self.marks.changed_to(marking)) != self.marks:
            self.history.change(self._put_marks, self.marks, marks)

    def fit(self, court: str, *, force: bool) -> Calibrated:
        """Without points, a net sport's court is looked for."""
        scene, marking, before = self._document.scene, self.marks.marking, self._digest
        fit = calibrate(scene, marking.content(scene) if marking.points else None, court=court, force=force)
        self._document.follow_scene()
        if self._digest != before:
            self.history.record(self._put_calibration, before, self._digest)
        return fit

    def use_earlier_fit(self) -> None:
        """The scene knows it, so this outlasts a restart."""
        calibration = self._document.field.calibration
        if calibration and calibration.earlier:
            self.history.change(self._put_calibration, self._digest, calibration.earlier)

    @property
    def _digest(self) -> str | None:
        calibration = self._document.field.calibration
        return calibration.digest if calibration else None

    def _put_marks(self, marks: Marks) -> None:
        marks.keep_in(self._document.scene, self.marks)
        self.marks = marks
        self._document.revision += 1

    def _put_calibration(self, digest: str | None) -> None:
        scene = self._document.scene
        if digest:
            restore_calibration(scene, digest)
        else:
            with locked(scene.folder):
                CalibrationFiles.in_scene(scene).remove()
        self._document.follow_scene()
