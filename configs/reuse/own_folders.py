# Copy this file anywhere and change the folders. It inherits from the installed package.
_base_ = [__import__("mmrsod").config_path("rdnet_lite_eorssd")]

train = dict(
    type="SODDataset",
    data_root="data/polyps",
    data_prefix=dict(img_path="study/frames", seg_map_path="study/outlines"),
)
test = dict(train, data_prefix=dict(img_path="holdout/frames", seg_map_path="holdout/outlines"))

train_dataloader = dict(dataset=train)
val_dataloader = dict(dataset=train)  # the 5% that training holds out
test_dataloader = dict(dataset=test)
test_evaluator = dict(also=None)
