"""mmengine's two training loops, with a length that can be set while they run."""

import math

from mmengine.runner import EpochBasedTrainLoop, IterBasedTrainLoop


class FittedIterLoop(IterBasedTrainLoop):
    def end_at(self, step: int) -> None:
        self._max_iters = step
        self.val_begin: int = min(self.val_begin, step)

    def steps_between_validations(self) -> int:
        return int(self.val_interval)


class FittedEpochLoop(EpochBasedTrainLoop):
    """Its last epoch may be cut short. That one is still saved and validated."""

    def end_at(self, step: int) -> None:
        self._max_iters, self._max_epochs = step, math.ceil(step / len(self.dataloader))
        self.val_begin: int = min(self.val_begin, self._max_epochs)

    def steps_between_validations(self) -> int:
        return int(self.val_interval * len(self.dataloader))

    def run_epoch(self) -> None:
        self.runner.call_hook("before_train_epoch")
        self.runner.model.train()
        for index, batch in enumerate(self.dataloader):
            self.run_iter(index, batch)
            if self.iter >= self.max_iters:
                break
        self.runner.call_hook("after_train_epoch")
        self._epoch += 1
