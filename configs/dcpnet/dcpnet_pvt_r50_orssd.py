# DCPNet on ORSSD, trained as in its paper.
_base_ = "dcpnet_pvt_r50_eorssd.py"

train_dataloader = dict(dataset=dict(dataset=dict(type="ORSSDDataset")))
test_dataloader = dict(dataset=dict(type="ORSSDDataset"))
