# Every setting whose value is the word "input_size" gets this size, also when a child config or an
# option changes it. mmrsod's commands see to that. For mmseg's own tools, a config that sets the
# size or uses the word ends with the same line as this one.
input_size = 384
# Pillow's resizing is antialiased, as in the papers' code, and unlike OpenCV's nearest neighbour it
# does not shift the mask by half a pixel.
resize = dict(type="Resize", scale="input_size", keep_ratio=False, backend="pillow")
train_pipeline = [
    dict(type="LoadImageFromFile"),
    dict(type="LoadSODMask"),
    resize,
    dict(type="RandomFlipTurn"),
    dict(type="PackSegInputs"),
]
# No mask is loaded: SODMetric reads it from its file, at its own size. The last transform is
# PackSegInputs, with a check that stops mmseg's own tools if input_size has not been applied.
test_pipeline = [dict(type="LoadImageFromFile"), resize, dict(type="CheckedPackSegInputs")]
tta_pipeline = test_pipeline  # for mmseg's test.py; SODTTAModel does the flipping

train_dataloader = dict(
    batch_size=4,
    num_workers=2,
    persistent_workers=True,
    sampler=dict(type="DefaultSampler", shuffle=True),
    dataset=dict(type="EORSSDDataset", split="train", pipeline=train_pipeline),
)
test_dataloader = dict(
    batch_size=1,
    num_workers=0,
    sampler=dict(type="DefaultSampler", shuffle=False),
    dataset=dict(type="EORSSDDataset", split="test", pipeline=test_pipeline),
)
test_evaluator = dict(type="SODMetric")
test_cfg = dict(type="TestLoop")

__import__("mmrsod").resolve_input_size(globals())  # for mmseg's own tools
