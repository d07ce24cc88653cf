apiVersion: v2
name: wheelhouse
description: A browser IDE for a team and its coding agents, with each workspace in a pod of its own
type: application
version: 0.1.0
appVersion: "0.1.0"
kubeVersion: ">=1.25.0-0"
