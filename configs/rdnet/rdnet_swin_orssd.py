# RDNet on ORSSD, trained as in its paper.
_base_ = "rdnet_swin_eorssd.py"

train_dataloader = dict(dataset=dict(type="ORSSDDataset"))
test_dataloader = dict(dataset=dict(type="ORSSDDataset"))
