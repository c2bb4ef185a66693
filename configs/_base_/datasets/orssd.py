_base_ = "eorssd.py"

train_dataloader = dict(dataset=dict(type="ORSSDDataset"))
test_dataloader = dict(dataset=dict(type="ORSSDDataset"))
