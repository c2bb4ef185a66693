"""Predicts saliency maps and objects for images and georeferenced scenes.

`run.predict_files` is the place to start reading. It takes each input through these modules:

1. `inputs` finds the files, and `folder` names their results among those that are there already.
2. `joining` decides which inputs are parts of one mosaic, and `planning` what must be predicted.
3. `tiling` decides whether an image is predicted whole or in tiles.
4. `jobs` names the map, and notes what it is made from.
5. `inference` runs the model and blends the tiles. It also serves arrays in memory, and the joined
   inputs that `mosaicking` opens as one image.
6. `updating` makes each input's mask, overlay and polygons from its map, with `tracing` to find
   the objects, `edited_layers` to read an analyst's changes, and `writers` to write the files.
7. `summary` writes the files that cover the whole folder, such as `objects.csv` and the `report`.

`vectorize` repeats the last two steps from stored maps, with no model.
"""
