<?xml version="1.0"?>
<!DOCTYPE classads SYSTEM "classads.dtd">
<classads>
<c>
    <a n="Empty"><s></s></a>
    <a n="Fraction"><r>-2.500000000000000E+00</r></a>
    <a n="Gpu0"><c>
        <a n="Label"><s>a;b]</s></a>
        <a n="Sizes"><l><i>1</i><l><i>2</i></l><c>
            <a n="x"><e>y</e></a>
        </c></l></a>
        <a n="Capability"><r>8.000000000000000E+00</r></a>
    </c></a>
    <a n="Huge"><r>1.000000000000000E+300</r></a>
    <a n="Markup"><s>&lt;a&gt; &amp; "b" 'c'</s></a>
    <a n="MyType"><s>Machine</s></a>
    <a n="Name"><s>slot1@alder</s></a>
    <a n="Nothing"><un/></a>
    <a n="Path"><s>C:\\dir\\new</s></a>
    <a n="Place"><s>Z\303\274rich</s></a>
    <a n="Requirements"><e>START &amp;&amp; regexp("^a\\.b/c",TARGET.Owner) &amp;&amp; MY.x isnt error</e></a>
    <a n="Spaces"><s>  </s></a>
    <a n="START"><e>(Cpus ?: 1) &lt; 4 ?  !Busy :  -Load &gt; -1</e></a>
    <a n="Wrong"><er/></a>
    <a n="Yes"><b v="t"/></a>
</c>

<c>
    <a n="Children"><l></l></a>
    <a n="Largest"><i>9223372036854775807</i></a>
    <a n="MyType"><s>Machine</s></a>
    <a n="Name"><s>slot1@birch</s></a>
    <a n="Since"><at>2003-01-25T09:00:00-06:00</at></a>
</c>

</classads>
