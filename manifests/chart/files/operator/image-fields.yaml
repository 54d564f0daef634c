# Makes `images` in any kustomization above this one also set the annotation that names the helper's image.
images:
  - kind: Deployment
    path: spec/template/metadata/annotations/flow.volcano.sh\/helper-image
