input_size = 384  # reaches every setting whose value is "input_size"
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
# No mask: SODMetric reads it from its file, at its own size.
test_pipeline = [dict(type="LoadImageFromFile"), resize, dict(type="PackSegInputs")]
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
