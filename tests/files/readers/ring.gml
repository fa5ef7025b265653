Creator "by hand"
graph [
  label "Ring"
  # The same as ring.graphml.
  node [ id 0 label "Equator" Latitude 0 Longitude 0 Internal 1 ]
  node [ id 1 label "P&#244;le &amp; Nord" Latitude 90 Longitude -20.5 Internal 1 ]
  node [ id 2 label "Equator" Internal 0 ]
  edge [ source 0 target 1 LinkSpeedRaw 10000000000.0 ]
  edge [ source 0 target 1 LinkLabel "155 Mbps" ]
  edge [ source 1 target 2 LinkLabel "dark fibre" ]
]
