<?xml version='1.0'?>
<!DOCTYPE platform SYSTEM "simgrid.dtd">
<!-- A <cluster>, a lab and a star. -->
<platform version="4.1">
  <zone id="world" routing="Floyd">
    <cluster id="farm" prefix="f-" suffix=".lab" radical="1-3,7" speed="2Gf" core="8" bw="125MBps" lat="50us"
             bb_bw="2.25GBps" bb_lat="500us"/>
    <zone id="lab" routing="Full">
      <host id="desk" speed="100Mf,50Mf" pstate="1" state_file="desk.trace"><prop id="Os" value="linux"/></host>
      <router id="gate"/>
      <link id="wire" bandwidth="100Mbps" latency="1ms"/>
      <link id="switch" bandwidth="1GiBps" latency="0.5ms"/>
      <route src="desk" dst="gate"><link_ctn id="wire"/><link_ctn id="switch"/></route>
    </zone>
    <zone id="star" routing="Cluster">
      <host id="solo" speed="1Gf"/>
      <link id="spoke" bandwidth="1GBps" latency="1us" sharing_policy="SPLITDUPLEX"/>
      <host_link id="solo" up="spoke_UP" down="spoke_DOWN"/>
      <cabinet id="rack" prefix="r" suffix="" radical="0-9" speed="1Gf" bw="1Gbps" lat="2us"/>
      <peer id="phone" speed="10Mf" bw_in="8Mbps" bw_out="1Mbps" lat="30ms"/>
      <router id="exit"/>
    </zone>
    <link id="wan" bandwidth="1.25E9Bps" latency="1.0E-2s"/>
    <zoneRoute src="farm" dst="lab" gw_src="f-farm_router.lab" gw_dst="gate"><link_ctn id="wan"/></zoneRoute>
    <zoneRoute src="farm" dst="star" gw_src="f-2.lab" gw_dst="exit" symmetrical="NO"><link_ctn id="wan"/></zoneRoute>
  </zone>
</platform>
