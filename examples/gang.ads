[ Type = "Job"; Name = "render"; Owner = "user1"; Cmd = "raytrace";
  Ports = {
    [ Label = "cpu"; ImageSize = 2048;
      Constraint = cpu.Type == "Machine" && cpu.Memory >= ImageSize; Rank = cpu.Mips ],
    [ Label = "license"; HostName = cpu.Name;
      Constraint = license.Type == "License" && license.App == Cmd ] } ]

[ Type = "Machine"; Name = "quick"; Memory = 8192; Mips = 2000;
  Ports = { [ Label = "job"; Constraint = job.Owner != "guest" ] } ]

[ Type = "Machine"; Name = "licensed"; Memory = 4096; Mips = 1200;
  Ports = { [ Label = "job"; Constraint = job.ImageSize <= Memory ] } ]

[ Type = "License"; Name = "seat"; App = "raytrace"; ValidHost = "licensed";
  Ports = { [ Label = "job"; Constraint = job.HostName == ValidHost ] } ]
