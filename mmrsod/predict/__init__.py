"""Predicts saliency maps and objects for images and georeferenced scenes.

`run.predict_files` is the place to start reading. It takes each input through these modules:

1. `inputs` finds the files and names their results.
2. `tiling` decides whether an image is predicted whole or in tiles.
3. `jobs` lists the files to write, and what they are made from.
4. `inference` runs the model and blends the tiles. It also serves arrays in memory.
5. `writers` writes the input's map, mask, overlay and polygons.
6. `summary` writes the files that cover all inputs, such as `objects.csv` and the `report`.

`vectorize` repeats the last two steps from stored maps, with no model.
"""
