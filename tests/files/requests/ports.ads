[ Ports = { [ Label = Host1; Requirements = Memory > 17; Constraint = Host1.Arch == "INTEL"; Rank = Host1.Mips ],
            [ Label = Host2; Constraint = Host2.Arch == "INTEL" && Host1.Subnet == Host2.Subnet ] };
  Rank = Host1.Mips + 8 * Host2.KFlops ]
[ Type = "Job"; ClusterId = 7; Owner = "user1";
  Ports = { [ Label = "cpu"; Constraint = cpu.Arch == "INTEL"; Rank = other.Mips ],
            [ Label = "license"; Net = cpu.Subnet; Constraint = license.App == "sim" ] } ]
[ Type = "Job"; Name = "greedy"; Ports = { [ Label = "cpu"; Constraint = cpu.Memory > 32 && cpu.Mips > 25 ] } ]
[ Name = "m1"; Arch = "INTEL"; Memory = 64; Mips = 10; KFlops = 5; Subnet = "a" ]
[ Name = "m2"; Arch = "INTEL"; Memory = 16; Mips = 20; KFlops = 1; Subnet = "a" ]
[ Name = "m3"; Arch = "INTEL"; Memory = 32; Mips = 30; KFlops = 9; Subnet = "b" ]
[ Type = "License"; Name = "sim"; App = "sim";
  Ports = { [ Label = "daemon"; Constraint = daemon.Subnet == job.Net ],
            [ Label = "job"; Constraint = job.Owner == "user1" ] } ]
