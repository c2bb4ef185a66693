# RDNet on MobileNetV3 and ORSSD, with a short schedule for a CPU.
_base_ = "rdnet_lite_eorssd.py"

train_dataloader = dict(dataset=dict(type="ORSSDDataset"))
val_dataloader = dict(dataset=dict(type="ORSSDDataset"))
test_dataloader = dict(dataset=dict(type="ORSSDDataset"))
