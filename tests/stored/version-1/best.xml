<?xml version="1.0" encoding="UTF-8"?>
<sbml xmlns="http://www.sbml.org/sbml/level3/version2/core" level="3" version="2">
  <model id="two_bit" name="two-bit" substanceUnits="dimensionless" timeUnits="dimensionless" volumeUnits="dimensionless" extentUnits="dimensionless">
    <annotation>
      <stentor:network xmlns:stentor="urn:stentor:network">{&quot;format&quot;: &quot;stentor-network&quot;, &quot;format_version&quot;: 1, &quot;species&quot;: [{&quot;id&quot;: &quot;S&quot;, &quot;initial&quot;: 1.3464250125699149, &quot;name&quot;: &quot;01&quot;, &quot;boundary&quot;: false, &quot;volume&quot;: 1.0, &quot;compartment&quot;: &quot;cell&quot;}, {&quot;id&quot;: &quot;C&quot;, &quot;initial&quot;: 0.955550050757898, &quot;name&quot;: &quot;0001&quot;, &quot;boundary&quot;: false, &quot;volume&quot;: 1.0, &quot;compartment&quot;: &quot;cell&quot;}, {&quot;id&quot;: &quot;O&quot;, &quot;initial&quot;: 1.65805958651391, &quot;name&quot;: &quot;1111&quot;, &quot;boundary&quot;: false, &quot;volume&quot;: 1.0, &quot;compartment&quot;: &quot;cell&quot;}, {&quot;id&quot;: &quot;m001&quot;, &quot;initial&quot;: 1.4075814040233858, &quot;name&quot;: &quot;001&quot;, &quot;boundary&quot;: false, &quot;volume&quot;: 1.0, &quot;compartment&quot;: &quot;cell&quot;}, {&quot;id&quot;: &quot;m0011&quot;, &quot;initial&quot;: 1.6251734983089685, &quot;name&quot;: &quot;0011&quot;, &quot;boundary&quot;: false, &quot;volume&quot;: 1.0, &quot;compartment&quot;: &quot;cell&quot;}, {&quot;id&quot;: &quot;m0111&quot;, &quot;initial&quot;: 1.464818593955255, &quot;name&quot;: &quot;0111&quot;, &quot;boundary&quot;: false, &quot;volume&quot;: 1.0, &quot;compartment&quot;: &quot;cell&quot;}, {&quot;id&quot;: &quot;m1&quot;, &quot;initial&quot;: 1.712275909192563, &quot;name&quot;: &quot;1&quot;, &quot;boundary&quot;: false, &quot;volume&quot;: 1.0, &quot;compartment&quot;: &quot;cell&quot;}, {&quot;id&quot;: &quot;m111&quot;, &quot;initial&quot;: 0.7371127199971728, &quot;name&quot;: &quot;111&quot;, &quot;boundary&quot;: false, &quot;volume&quot;: 1.0, &quot;compartment&quot;: &quot;cell&quot;}, {&quot;id&quot;: &quot;m000&quot;, &quot;initial&quot;: 0.6115071058153729, &quot;name&quot;: &quot;000&quot;, &quot;boundary&quot;: false, &quot;volume&quot;: 1.0, &quot;compartment&quot;: &quot;cell&quot;}, {&quot;id&quot;: &quot;m0&quot;, &quot;initial&quot;: 1.3332252223137075, &quot;name&quot;: &quot;0&quot;, &quot;boundary&quot;: false, &quot;volume&quot;: 1.0, &quot;compartment&quot;: &quot;cell&quot;}, {&quot;id&quot;: &quot;m11&quot;, &quot;initial&quot;: 0.6412741794278123, &quot;name&quot;: &quot;11&quot;, &quot;boundary&quot;: false, &quot;volume&quot;: 1.0, &quot;compartment&quot;: &quot;cell&quot;}, {&quot;id&quot;: &quot;m011&quot;, &quot;initial&quot;: 1.2504540612182673, &quot;name&quot;: &quot;011&quot;, &quot;boundary&quot;: false, &quot;volume&quot;: 1.0, &quot;compartment&quot;: &quot;cell&quot;}, {&quot;id&quot;: &quot;m00&quot;, &quot;initial&quot;: 0.30079139069018446, &quot;name&quot;: &quot;00&quot;, &quot;boundary&quot;: false, &quot;volume&quot;: 1.0, &quot;compartment&quot;: &quot;cell&quot;}], &quot;reactions&quot;: [{&quot;id&quot;: &quot;R1&quot;, &quot;reactants&quot;: [[&quot;m011&quot;, 1.0], [&quot;m111&quot;, 1.0]], &quot;products&quot;: [[&quot;m0111&quot;, 1.0], [&quot;m11&quot;, 1.0]], &quot;forward&quot;: 1.5900282680933984, &quot;reverse&quot;: 0.00011144530407513363, &quot;forward_factors&quot;: null, &quot;reverse_factors&quot;: null, &quot;quantum&quot;: 0.0}, {&quot;id&quot;: &quot;R2&quot;, &quot;reactants&quot;: [[&quot;m1&quot;, 1.0], [&quot;O&quot;, 1.0]], &quot;products&quot;: [[&quot;m11&quot;, 1.0], [&quot;m111&quot;, 1.0]], &quot;forward&quot;: 2.2657416123927803, &quot;reverse&quot;: 1.0880725076106597, &quot;forward_factors&quot;: null, &quot;reverse_factors&quot;: null, &quot;quantum&quot;: 0.0}, {&quot;id&quot;: &quot;R3&quot;, &quot;reactants&quot;: [[&quot;m00&quot;, 1.0], [&quot;m1&quot;, 1.0]], &quot;products&quot;: [[&quot;m001&quot;, 1.0]], &quot;forward&quot;: 0.7301868340315636, &quot;reverse&quot;: 1.4109392458193724e-05, &quot;forward_factors&quot;: null, &quot;reverse_factors&quot;: null, &quot;quantum&quot;: 0.0}, {&quot;id&quot;: &quot;R4&quot;, &quot;reactants&quot;: [[&quot;m1&quot;, 1.0], [&quot;m11&quot;, 1.0]], &quot;products&quot;: [[&quot;m111&quot;, 1.0]], &quot;forward&quot;: 1.0728760614032282, &quot;reverse&quot;: 0.37153676295041227, &quot;forward_factors&quot;: null, &quot;reverse_factors&quot;: null, &quot;quantum&quot;: 0.0}, {&quot;id&quot;: &quot;R5&quot;, &quot;reactants&quot;: [[&quot;m011&quot;, 2.0]], &quot;products&quot;: [[&quot;m0011&quot;, 1.0], [&quot;m11&quot;, 1.0]], &quot;forward&quot;: 1.6417044532573257, &quot;reverse&quot;: 6.884349402920753e-06, &quot;forward_factors&quot;: null, &quot;reverse_factors&quot;: null, &quot;quantum&quot;: 0.0}, {&quot;id&quot;: &quot;R6&quot;, &quot;reactants&quot;: [[&quot;m00&quot;, 1.0], [&quot;m11&quot;, 1.0]], &quot;products&quot;: [[&quot;m0011&quot;, 1.0]], &quot;forward&quot;: 1.6997342502382793, &quot;reverse&quot;: 0.011098646078503655, &quot;forward_factors&quot;: null, &quot;reverse_factors&quot;: null, &quot;quantum&quot;: 0.0}, {&quot;id&quot;: &quot;R7&quot;, &quot;reactants&quot;: [[&quot;C&quot;, 1.0], [&quot;m1&quot;, 1.0]], &quot;products&quot;: [[&quot;m000&quot;, 1.0], [&quot;m11&quot;, 1.0]], &quot;forward&quot;: 0.5000346916439824, &quot;reverse&quot;: 6.631462377268076e-06, &quot;forward_factors&quot;: null, &quot;reverse_factors&quot;: null, &quot;quantum&quot;: 0.0}, {&quot;id&quot;: &quot;R8&quot;, &quot;reactants&quot;: [[&quot;m0011&quot;, 1.0], [&quot;m011&quot;, 1.0]], &quot;products&quot;: [[&quot;m001&quot;, 1.0], [&quot;m0111&quot;, 1.0]], &quot;forward&quot;: 1.6249226303184514, &quot;reverse&quot;: 0.03148676320611859, &quot;forward_factors&quot;: null, &quot;reverse_factors&quot;: null, &quot;quantum&quot;: 0.0}, {&quot;id&quot;: &quot;R9&quot;, &quot;reactants&quot;: [[&quot;S&quot;, 1.0], [&quot;m1&quot;, 1.0]], &quot;products&quot;: [[&quot;m011&quot;, 1.0]], &quot;forward&quot;: 0.009540465551999944, &quot;reverse&quot;: 5.325237912058887e-05, &quot;forward_factors&quot;: null, &quot;reverse_factors&quot;: null, &quot;quantum&quot;: 0.0}, {&quot;id&quot;: &quot;R10&quot;, &quot;reactants&quot;: [[&quot;m0011&quot;, 1.0], [&quot;S&quot;, 1.0]], &quot;products&quot;: [[&quot;m000&quot;, 1.0], [&quot;m111&quot;, 1.0]], &quot;forward&quot;: 0.08093485223963626, &quot;reverse&quot;: 0.052132249051530966, &quot;forward_factors&quot;: null, &quot;reverse_factors&quot;: null, &quot;quantum&quot;: 0.0}, {&quot;id&quot;: &quot;R11&quot;, &quot;reactants&quot;: [[&quot;m0&quot;, 1.0], [&quot;m011&quot;, 1.0]], &quot;products&quot;: [[&quot;m0011&quot;, 1.0]], &quot;forward&quot;: 0.23719883905243933, &quot;reverse&quot;: 4.15835105816109e-06, &quot;forward_factors&quot;: null, &quot;reverse_factors&quot;: null, &quot;quantum&quot;: 0.0}, {&quot;id&quot;: &quot;inflow_m001&quot;, &quot;reactants&quot;: [], &quot;products&quot;: [[&quot;m001&quot;, 1.0]], &quot;forward&quot;: 0.3740254299685173, &quot;reverse&quot;: 0.0, &quot;forward_factors&quot;: null, &quot;reverse_factors&quot;: null, &quot;quantum&quot;: 0.0}, {&quot;id&quot;: &quot;decay_S&quot;, &quot;reactants&quot;: [[&quot;S&quot;, 1.0]], &quot;products&quot;: [], &quot;forward&quot;: 1.4076855348553199, &quot;reverse&quot;: 0.0, &quot;forward_factors&quot;: null, &quot;reverse_factors&quot;: null, &quot;quantum&quot;: 0.0}, {&quot;id&quot;: &quot;decay_C&quot;, &quot;reactants&quot;: [[&quot;C&quot;, 1.0]], &quot;products&quot;: [], &quot;forward&quot;: 0.020637566736965596, &quot;reverse&quot;: 0.0, &quot;forward_factors&quot;: null, &quot;reverse_factors&quot;: null, &quot;quantum&quot;: 0.0}, {&quot;id&quot;: &quot;decay_O&quot;, &quot;reactants&quot;: [[&quot;O&quot;, 1.0]], &quot;products&quot;: [], &quot;forward&quot;: 0.2917114254614326, &quot;reverse&quot;: 0.0, &quot;forward_factors&quot;: null, &quot;reverse_factors&quot;: null, &quot;quantum&quot;: 0.0}, {&quot;id&quot;: &quot;decay_m001&quot;, &quot;reactants&quot;: [[&quot;m001&quot;, 1.0]], &quot;products&quot;: [], &quot;forward&quot;: 0.6944663396834141, &quot;reverse&quot;: 0.0, &quot;forward_factors&quot;: null, &quot;reverse_factors&quot;: null, &quot;quantum&quot;: 0.0}, {&quot;id&quot;: &quot;decay_m0011&quot;, &quot;reactants&quot;: [[&quot;m0011&quot;, 1.0]], &quot;products&quot;: [], &quot;forward&quot;: 0.03025080050430695, &quot;reverse&quot;: 0.0, &quot;forward_factors&quot;: null, &quot;reverse_factors&quot;: null, &quot;quantum&quot;: 0.0}, {&quot;id&quot;: &quot;decay_m0111&quot;, &quot;reactants&quot;: [[&quot;m0111&quot;, 1.0]], &quot;products&quot;: [], &quot;forward&quot;: 0.3459266557176708, &quot;reverse&quot;: 0.0, &quot;forward_factors&quot;: null, &quot;reverse_factors&quot;: null, &quot;quantum&quot;: 0.0}, {&quot;id&quot;: &quot;decay_m1&quot;, &quot;reactants&quot;: [[&quot;m1&quot;, 1.0]], &quot;products&quot;: [], &quot;forward&quot;: 0.5386077122228858, &quot;reverse&quot;: 0.0, &quot;forward_factors&quot;: null, &quot;reverse_factors&quot;: null, &quot;quantum&quot;: 0.0}, {&quot;id&quot;: &quot;decay_m111&quot;, &quot;reactants&quot;: [[&quot;m111&quot;, 1.0]], &quot;products&quot;: [], &quot;forward&quot;: 0.12804511867882873, &quot;reverse&quot;: 0.0, &quot;forward_factors&quot;: null, &quot;reverse_factors&quot;: null, &quot;quantum&quot;: 0.0}, {&quot;id&quot;: &quot;decay_m000&quot;, &quot;reactants&quot;: [[&quot;m000&quot;, 1.0]], &quot;products&quot;: [], &quot;forward&quot;: 1.1728103822686986, &quot;reverse&quot;: 0.0, &quot;forward_factors&quot;: null, &quot;reverse_factors&quot;: null, &quot;quantum&quot;: 0.0}, {&quot;id&quot;: &quot;decay_m0&quot;, &quot;reactants&quot;: [[&quot;m0&quot;, 1.0]], &quot;products&quot;: [], &quot;forward&quot;: 0.8733391710808576, &quot;reverse&quot;: 0.0, &quot;forward_factors&quot;: null, &quot;reverse_factors&quot;: null, &quot;quantum&quot;: 0.0}, {&quot;id&quot;: &quot;decay_m11&quot;, &quot;reactants&quot;: [[&quot;m11&quot;, 1.0]], &quot;products&quot;: [], &quot;forward&quot;: 1.4712048283749333, &quot;reverse&quot;: 0.0, &quot;forward_factors&quot;: null, &quot;reverse_factors&quot;: null, &quot;quantum&quot;: 0.0}, {&quot;id&quot;: &quot;decay_m011&quot;, &quot;reactants&quot;: [[&quot;m011&quot;, 1.0]], &quot;products&quot;: [], &quot;forward&quot;: 0.32206902274093885, &quot;reverse&quot;: 0.0, &quot;forward_factors&quot;: null, &quot;reverse_factors&quot;: null, &quot;quantum&quot;: 0.0}, {&quot;id&quot;: &quot;decay_m00&quot;, &quot;reactants&quot;: [[&quot;m00&quot;, 1.0]], &quot;products&quot;: [], &quot;forward&quot;: 1.1797549015230686, &quot;reverse&quot;: 0.0, &quot;forward_factors&quot;: null, &quot;reverse_factors&quot;: null, &quot;quantum&quot;: 0.0}], &quot;name&quot;: &quot;two-bit&quot;, &quot;units&quot;: {&quot;concentration&quot;: &quot;&quot;, &quot;time&quot;: &quot;&quot;}, &quot;genome&quot;: &quot;{\&quot;chemistry\&quot;: {\&quot;kind\&quot;: \&quot;aggregate\&quot;, \&quot;alphabet\&quot;: 2, \&quot;max_length\&quot;: 4, \&quot;boundary_species\&quot;: 1, \&quot;max_species\&quot;: 24, \&quot;max_reactions\&quot;: 200, \&quot;rates\&quot;: null, \&quot;max_initial\&quot;: 5.0, \&quot;dilution\&quot;: null, \&quot;forbid\&quot;: [], \&quot;initial\&quot;: {}, \&quot;keep\&quot;: {}}, \&quot;ports\&quot;: [\&quot;S\&quot;, \&quot;C\&quot;, \&quot;O\&quot;], \&quot;outputs\&quot;: [\&quot;O\&quot;], \&quot;held\&quot;: [], \&quot;species\&quot;: [\&quot;01\&quot;, \&quot;0001\&quot;, \&quot;1111\&quot;, \&quot;001\&quot;, \&quot;0011\&quot;, \&quot;0111\&quot;, \&quot;1\&quot;, \&quot;111\&quot;, \&quot;000\&quot;, \&quot;0\&quot;, \&quot;11\&quot;, \&quot;011\&quot;, \&quot;00\&quot;], \&quot;reactions\&quot;: [[[\&quot;011\&quot;, \&quot;111\&quot;], [\&quot;0111\&quot;, \&quot;11\&quot;]], [[\&quot;1\&quot;, \&quot;1111\&quot;], [\&quot;11\&quot;, \&quot;111\&quot;]], [[\&quot;00\&quot;, \&quot;1\&quot;], [\&quot;001\&quot;]], [[\&quot;1\&quot;, \&quot;11\&quot;], [\&quot;111\&quot;]], [[\&quot;0011\&quot;, \&quot;11\&quot;], [\&quot;011\&quot;, \&quot;011\&quot;]], [[\&quot;00\&quot;, \&quot;11\&quot;], [\&quot;0011\&quot;]], [[\&quot;000\&quot;, \&quot;11\&quot;], [\&quot;0001\&quot;, \&quot;1\&quot;]], [[\&quot;001\&quot;, \&quot;0111\&quot;], [\&quot;0011\&quot;, \&quot;011\&quot;]], [[\&quot;01\&quot;, \&quot;1\&quot;], [\&quot;011\&quot;]], [[\&quot;000\&quot;, \&quot;111\&quot;], [\&quot;0011\&quot;, \&quot;01\&quot;]], [[\&quot;0\&quot;, \&quot;011\&quot;], [\&quot;0011\&quot;]]], \&quot;values\&quot;: [6.15810315133905, 1.3464250125699149, 1.4076855348553199, 0.23876379354461807, 7.013107761403478, 0.955550050757898, 0.020637566736965596, 0.6577736133029273, 0.7808311784935125, 1.65805958651391, 0.2917114254614326, 0.2864821602851695, 2.2159557711125926, 1.4075814040233858, 0.6944663396834141, 0.3740254299685173, 2.063042754370656, 1.6251734983089685, 0.03025080050430695, 0.5047204300722532, 3.402904397675311, 1.464818593955255, 0.3459266557176708, 0.32075895224692896, 6.529617584098597, 1.712275909192563, 0.5386077122228858, 1.3277906901954828, 6.023060797977385, 0.7371127199971728, 0.12804511867882873, 0.4432231839542249, 1.758224310997651, 0.6115071058153729, 1.1728103822686986, 0.11479995994787373, 5.515112536539327, 1.3332252223137075, 0.8733391710808576, 0.4219595319638092, 0.553893625818576, 0.6412741794278123, 1.4712048283749333, 0.2693917054707198, 7.499465654098408, 1.2504540612182673, 0.32206902274093885, 0.20002468403707052, 6.540553197018202, 0.30079139069018446, 1.1797549015230686, 0.6532284859506987, 1.5900282680933984, 2.2657416123927803, 0.7301868340315636, 1.0728760614032282, 1.6417044532573257, 1.6997342502382793, 0.5000346916439824, 1.6249226303184514, 0.009540465551999944, 0.08093485223963626, 0.23719883905243933]}&quot;}</stentor:network>
    </annotation>
    <listOfCompartments>
      <compartment id="cell" spatialDimensions="3" size="1" constant="true"/>
    </listOfCompartments>
    <listOfSpecies>
      <species id="S" name="01" compartment="cell" initialConcentration="1.34642501256991" hasOnlySubstanceUnits="false" boundaryCondition="false" constant="false"/>
      <species id="C" name="0001" compartment="cell" initialConcentration="0.955550050757898" hasOnlySubstanceUnits="false" boundaryCondition="false" constant="false"/>
      <species id="O" name="1111" compartment="cell" initialConcentration="1.65805958651391" hasOnlySubstanceUnits="false" boundaryCondition="false" constant="false"/>
      <species id="m001" name="001" compartment="cell" initialConcentration="1.40758140402339" hasOnlySubstanceUnits="false" boundaryCondition="false" constant="false"/>
      <species id="m0011" name="0011" compartment="cell" initialConcentration="1.62517349830897" hasOnlySubstanceUnits="false" boundaryCondition="false" constant="false"/>
      <species id="m0111" name="0111" compartment="cell" initialConcentration="1.46481859395525" hasOnlySubstanceUnits="false" boundaryCondition="false" constant="false"/>
      <species id="m1" name="1" compartment="cell" initialConcentration="1.71227590919256" hasOnlySubstanceUnits="false" boundaryCondition="false" constant="false"/>
      <species id="m111" name="111" compartment="cell" initialConcentration="0.737112719997173" hasOnlySubstanceUnits="false" boundaryCondition="false" constant="false"/>
      <species id="m000" name="000" compartment="cell" initialConcentration="0.611507105815373" hasOnlySubstanceUnits="false" boundaryCondition="false" constant="false"/>
      <species id="m0" name="0" compartment="cell" initialConcentration="1.33322522231371" hasOnlySubstanceUnits="false" boundaryCondition="false" constant="false"/>
      <species id="m11" name="11" compartment="cell" initialConcentration="0.641274179427812" hasOnlySubstanceUnits="false" boundaryCondition="false" constant="false"/>
      <species id="m011" name="011" compartment="cell" initialConcentration="1.25045406121827" hasOnlySubstanceUnits="false" boundaryCondition="false" constant="false"/>
      <species id="m00" name="00" compartment="cell" initialConcentration="0.300791390690184" hasOnlySubstanceUnits="false" boundaryCondition="false" constant="false"/>
    </listOfSpecies>
    <listOfParameters>
      <parameter id="k_R1" value="1.5900282680934" units="dimensionless" constant="true"/>
      <parameter id="kr_R1" value="0.000111445304075134" units="dimensionless" constant="true"/>
      <parameter id="k_R2" value="2.26574161239278" units="dimensionless" constant="true"/>
      <parameter id="kr_R2" value="1.08807250761066" units="dimensionless" constant="true"/>
      <parameter id="k_R3" value="0.730186834031564" units="dimensionless" constant="true"/>
      <parameter id="kr_R3" value="1.41093924581937e-05" units="dimensionless" constant="true"/>
      <parameter id="k_R4" value="1.07287606140323" units="dimensionless" constant="true"/>
      <parameter id="kr_R4" value="0.371536762950412" units="dimensionless" constant="true"/>
      <parameter id="k_R5" value="1.64170445325733" units="dimensionless" constant="true"/>
      <parameter id="kr_R5" value="6.88434940292075e-06" units="dimensionless" constant="true"/>
      <parameter id="k_R6" value="1.69973425023828" units="dimensionless" constant="true"/>
      <parameter id="kr_R6" value="0.0110986460785037" units="dimensionless" constant="true"/>
      <parameter id="k_R7" value="0.500034691643982" units="dimensionless" constant="true"/>
      <parameter id="kr_R7" value="6.63146237726808e-06" units="dimensionless" constant="true"/>
      <parameter id="k_R8" value="1.62492263031845" units="dimensionless" constant="true"/>
      <parameter id="kr_R8" value="0.0314867632061186" units="dimensionless" constant="true"/>
      <parameter id="k_R9" value="0.00954046555199994" units="dimensionless" constant="true"/>
      <parameter id="kr_R9" value="5.32523791205889e-05" units="dimensionless" constant="true"/>
      <parameter id="k_R10" value="0.0809348522396363" units="dimensionless" constant="true"/>
      <parameter id="kr_R10" value="0.052132249051531" units="dimensionless" constant="true"/>
      <parameter id="k_R11" value="0.237198839052439" units="dimensionless" constant="true"/>
      <parameter id="kr_R11" value="4.15835105816109e-06" units="dimensionless" constant="true"/>
      <parameter id="k_inflow_m001" value="0.374025429968517" units="dimensionless" constant="true"/>
      <parameter id="k_decay_S" value="1.40768553485532" units="dimensionless" constant="true"/>
      <parameter id="k_decay_C" value="0.0206375667369656" units="dimensionless" constant="true"/>
      <parameter id="k_decay_O" value="0.291711425461433" units="dimensionless" constant="true"/>
      <parameter id="k_decay_m001" value="0.694466339683414" units="dimensionless" constant="true"/>
      <parameter id="k_decay_m0011" value="0.030250800504307" units="dimensionless" constant="true"/>
      <parameter id="k_decay_m0111" value="0.345926655717671" units="dimensionless" constant="true"/>
      <parameter id="k_decay_m1" value="0.538607712222886" units="dimensionless" constant="true"/>
      <parameter id="k_decay_m111" value="0.128045118678829" units="dimensionless" constant="true"/>
      <parameter id="k_decay_m000" value="1.1728103822687" units="dimensionless" constant="true"/>
      <parameter id="k_decay_m0" value="0.873339171080858" units="dimensionless" constant="true"/>
      <parameter id="k_decay_m11" value="1.47120482837493" units="dimensionless" constant="true"/>
      <parameter id="k_decay_m011" value="0.322069022740939" units="dimensionless" constant="true"/>
      <parameter id="k_decay_m00" value="1.17975490152307" units="dimensionless" constant="true"/>
    </listOfParameters>
    <listOfReactions>
      <reaction id="R1" reversible="true">
        <listOfReactants>
          <speciesReference species="m011" stoichiometry="1" constant="true"/>
          <speciesReference species="m111" stoichiometry="1" constant="true"/>
        </listOfReactants>
        <listOfProducts>
          <speciesReference species="m0111" stoichiometry="1" constant="true"/>
          <speciesReference species="m11" stoichiometry="1" constant="true"/>
        </listOfProducts>
        <kineticLaw>
          <math xmlns="http://www.w3.org/1998/Math/MathML">
            <apply>
              <minus/>
              <apply>
                <times/>
                <ci> k_R1 </ci>
                <ci> m011 </ci>
                <ci> m111 </ci>
              </apply>
              <apply>
                <times/>
                <ci> kr_R1 </ci>
                <ci> m0111 </ci>
                <ci> m11 </ci>
              </apply>
            </apply>
          </math>
        </kineticLaw>
      </reaction>
      <reaction id="R2" reversible="true">
        <listOfReactants>
          <speciesReference species="m1" stoichiometry="1" constant="true"/>
          <speciesReference species="O" stoichiometry="1" constant="true"/>
        </listOfReactants>
        <listOfProducts>
          <speciesReference species="m11" stoichiometry="1" constant="true"/>
          <speciesReference species="m111" stoichiometry="1" constant="true"/>
        </listOfProducts>
        <kineticLaw>
          <math xmlns="http://www.w3.org/1998/Math/MathML">
            <apply>
              <minus/>
              <apply>
                <times/>
                <ci> k_R2 </ci>
                <ci> O </ci>
                <ci> m1 </ci>
              </apply>
              <apply>
                <times/>
                <ci> kr_R2 </ci>
                <ci> m11 </ci>
                <ci> m111 </ci>
              </apply>
            </apply>
          </math>
        </kineticLaw>
      </reaction>
      <reaction id="R3" reversible="true">
        <listOfReactants>
          <speciesReference species="m00" stoichiometry="1" constant="true"/>
          <speciesReference species="m1" stoichiometry="1" constant="true"/>
        </listOfReactants>
        <listOfProducts>
          <speciesReference species="m001" stoichiometry="1" constant="true"/>
        </listOfProducts>
        <kineticLaw>
          <math xmlns="http://www.w3.org/1998/Math/MathML">
            <apply>
              <minus/>
              <apply>
                <times/>
                <ci> k_R3 </ci>
                <ci> m00 </ci>
                <ci> m1 </ci>
              </apply>
              <apply>
                <times/>
                <ci> kr_R3 </ci>
                <ci> m001 </ci>
              </apply>
            </apply>
          </math>
        </kineticLaw>
      </reaction>
      <reaction id="R4" reversible="true">
        <listOfReactants>
          <speciesReference species="m1" stoichiometry="1" constant="true"/>
          <speciesReference species="m11" stoichiometry="1" constant="true"/>
        </listOfReactants>
        <listOfProducts>
          <speciesReference species="m111" stoichiometry="1" constant="true"/>
        </listOfProducts>
        <kineticLaw>
          <math xmlns="http://www.w3.org/1998/Math/MathML">
            <apply>
              <minus/>
              <apply>
                <times/>
                <ci> k_R4 </ci>
                <ci> m1 </ci>
                <ci> m11 </ci>
              </apply>
              <apply>
                <times/>
                <ci> kr_R4 </ci>
                <ci> m111 </ci>
              </apply>
            </apply>
          </math>
        </kineticLaw>
      </reaction>
      <reaction id="R5" reversible="true">
        <listOfReactants>
          <speciesReference species="m011" stoichiometry="2" constant="true"/>
        </listOfReactants>
        <listOfProducts>
          <speciesReference species="m0011" stoichiometry="1" constant="true"/>
          <speciesReference species="m11" stoichiometry="1" constant="true"/>
        </listOfProducts>
        <kineticLaw>
          <math xmlns="http://www.w3.org/1998/Math/MathML">
            <apply>
              <minus/>
              <apply>
                <times/>
                <ci> k_R5 </ci>
                <ci> m011 </ci>
                <ci> m011 </ci>
              </apply>
              <apply>
                <times/>
                <ci> kr_R5 </ci>
                <ci> m0011 </ci>
                <ci> m11 </ci>
              </apply>
            </apply>
          </math>
        </kineticLaw>
      </reaction>
      <reaction id="R6" reversible="true">
        <listOfReactants>
          <speciesReference species="m00" stoichiometry="1" constant="true"/>
          <speciesReference species="m11" stoichiometry="1" constant="true"/>
        </listOfReactants>
        <listOfProducts>
          <speciesReference species="m0011" stoichiometry="1" constant="true"/>
        </listOfProducts>
        <kineticLaw>
          <math xmlns="http://www.w3.org/1998/Math/MathML">
            <apply>
              <minus/>
              <apply>
                <times/>
                <ci> k_R6 </ci>
                <ci> m00 </ci>
                <ci> m11 </ci>
              </apply>
              <apply>
                <times/>
                <ci> kr_R6 </ci>
                <ci> m0011 </ci>
              </apply>
            </apply>
          </math>
        </kineticLaw>
      </reaction>
      <reaction id="R7" reversible="true">
        <listOfReactants>
          <speciesReference species="C" stoichiometry="1" constant="true"/>
          <speciesReference species="m1" stoichiometry="1" constant="true"/>
        </listOfReactants>
        <listOfProducts>
          <speciesReference species="m000" stoichiometry="1" constant="true"/>
          <speciesReference species="m11" stoichiometry="1" constant="true"/>
        </listOfProducts>
        <kineticLaw>
          <math xmlns="http://www.w3.org/1998/Math/MathML">
            <apply>
              <minus/>
              <apply>
                <times/>
                <ci> k_R7 </ci>
                <ci> C </ci>
                <ci> m1 </ci>
              </apply>
              <apply>
                <times/>
                <ci> kr_R7 </ci>
                <ci> m000 </ci>
                <ci> m11 </ci>
              </apply>
            </apply>
          </math>
        </kineticLaw>
      </reaction>
      <reaction id="R8" reversible="true">
        <listOfReactants>
          <speciesReference species="m0011" stoichiometry="1" constant="true"/>
          <speciesReference species="m011" stoichiometry="1" constant="true"/>
        </listOfReactants>
        <listOfProducts>
          <speciesReference species="m001" stoichiometry="1" constant="true"/>
          <speciesReference species="m0111" stoichiometry="1" constant="true"/>
        </listOfProducts>
        <kineticLaw>
          <math xmlns="http://www.w3.org/1998/Math/MathML">
            <apply>
              <minus/>
              <apply>
                <times/>
                <ci> k_R8 </ci>
                <ci> m0011 </ci>
                <ci> m011 </ci>
              </apply>
              <apply>
                <times/>
                <ci> kr_R8 </ci>
                <ci> m001 </ci>
                <ci> m0111 </ci>
              </apply>
            </apply>
          </math>
        </kineticLaw>
      </reaction>
      <reaction id="R9" reversible="true">
        <listOfReactants>
          <speciesReference species="S" stoichiometry="1" constant="true"/>
          <speciesReference species="m1" stoichiometry="1" constant="true"/>
        </listOfReactants>
        <listOfProducts>
          <speciesReference species="m011" stoichiometry="1" constant="true"/>
        </listOfProducts>
        <kineticLaw>
          <math xmlns="http://www.w3.org/1998/Math/MathML">
            <apply>
              <minus/>
              <apply>
                <times/>
                <ci> k_R9 </ci>
                <ci> S </ci>
                <ci> m1 </ci>
              </apply>
              <apply>
                <times/>
                <ci> kr_R9 </ci>
                <ci> m011 </ci>
              </apply>
            </apply>
          </math>
        </kineticLaw>
      </reaction>
      <reaction id="R10" reversible="true">
        <listOfReactants>
          <speciesReference species="m0011" stoichiometry="1" constant="true"/>
          <speciesReference species="S" stoichiometry="1" constant="true"/>
        </listOfReactants>
        <listOfProducts>
          <speciesReference species="m000" stoichiometry="1" constant="true"/>
          <speciesReference species="m111" stoichiometry="1" constant="true"/>
        </listOfProducts>
        <kineticLaw>
          <math xmlns="http://www.w3.org/1998/Math/MathML">
            <apply>
              <minus/>
              <apply>
                <times/>
                <ci> k_R10 </ci>
                <ci> S </ci>
                <ci> m0011 </ci>
              </apply>
              <apply>
                <times/>
                <ci> kr_R10 </ci>
                <ci> m000 </ci>
                <ci> m111 </ci>
              </apply>
            </apply>
          </math>
        </kineticLaw>
      </reaction>
      <reaction id="R11" reversible="true">
        <listOfReactants>
          <speciesReference species="m0" stoichiometry="1" constant="true"/>
          <speciesReference species="m011" stoichiometry="1" constant="true"/>
        </listOfReactants>
        <listOfProducts>
          <speciesReference species="m0011" stoichiometry="1" constant="true"/>
        </listOfProducts>
        <kineticLaw>
          <math xmlns="http://www.w3.org/1998/Math/MathML">
            <apply>
              <minus/>
              <apply>
                <times/>
                <ci> k_R11 </ci>
                <ci> m0 </ci>
                <ci> m011 </ci>
              </apply>
              <apply>
                <times/>
                <ci> kr_R11 </ci>
                <ci> m0011 </ci>
              </apply>
            </apply>
          </math>
        </kineticLaw>
      </reaction>
      <reaction id="inflow_m001" reversible="false">
        <listOfProducts>
          <speciesReference species="m001" stoichiometry="1" constant="true"/>
        </listOfProducts>
        <kineticLaw>
          <math xmlns="http://www.w3.org/1998/Math/MathML">
            <ci> k_inflow_m001 </ci>
          </math>
        </kineticLaw>
      </reaction>
      <reaction id="decay_S" reversible="false">
        <listOfReactants>
          <speciesReference species="S" stoichiometry="1" constant="true"/>
        </listOfReactants>
        <kineticLaw>
          <math xmlns="http://www.w3.org/1998/Math/MathML">
            <apply>
              <times/>
              <ci> k_decay_S </ci>
              <ci> S </ci>
            </apply>
          </math>
        </kineticLaw>
      </reaction>
      <reaction id="decay_C" reversible="false">
        <listOfReactants>
          <speciesReference species="C" stoichiometry="1" constant="true"/>
        </listOfReactants>
        <kineticLaw>
          <math xmlns="http://www.w3.org/1998/Math/MathML">
            <apply>
              <times/>
              <ci> k_decay_C </ci>
              <ci> C </ci>
            </apply>
          </math>
        </kineticLaw>
      </reaction>
      <reaction id="decay_O" reversible="false">
        <listOfReactants>
          <speciesReference species="O" stoichiometry="1" constant="true"/>
        </listOfReactants>
        <kineticLaw>
          <math xmlns="http://www.w3.org/1998/Math/MathML">
            <apply>
              <times/>
              <ci> k_decay_O </ci>
              <ci> O </ci>
            </apply>
          </math>
        </kineticLaw>
      </reaction>
      <reaction id="decay_m001" reversible="false">
        <listOfReactants>
          <speciesReference species="m001" stoichiometry="1" constant="true"/>
        </listOfReactants>
        <kineticLaw>
          <math xmlns="http://www.w3.org/1998/Math/MathML">
            <apply>
              <times/>
              <ci> k_decay_m001 </ci>
              <ci> m001 </ci>
            </apply>
          </math>
        </kineticLaw>
      </reaction>
      <reaction id="decay_m0011" reversible="false">
        <listOfReactants>
          <speciesReference species="m0011" stoichiometry="1" constant="true"/>
        </listOfReactants>
        <kineticLaw>
          <math xmlns="http://www.w3.org/1998/Math/MathML">
            <apply>
              <times/>
              <ci> k_decay_m0011 </ci>
              <ci> m0011 </ci>
            </apply>
          </math>
        </kineticLaw>
      </reaction>
      <reaction id="decay_m0111" reversible="false">
        <listOfReactants>
          <speciesReference species="m0111" stoichiometry="1" constant="true"/>
        </listOfReactants>
        <kineticLaw>
          <math xmlns="http://www.w3.org/1998/Math/MathML">
            <apply>
              <times/>
              <ci> k_decay_m0111 </ci>
              <ci> m0111 </ci>
            </apply>
          </math>
        </kineticLaw>
      </reaction>
      <reaction id="decay_m1" reversible="false">
        <listOfReactants>
          <speciesReference species="m1" stoichiometry="1" constant="true"/>
        </listOfReactants>
        <kineticLaw>
          <math xmlns="http://www.w3.org/1998/Math/MathML">
            <apply>
              <times/>
              <ci> k_decay_m1 </ci>
              <ci> m1 </ci>
            </apply>
          </math>
        </kineticLaw>
      </reaction>
      <reaction id="decay_m111" reversible="false">
        <listOfReactants>
          <speciesReference species="m111" stoichiometry="1" constant="true"/>
        </listOfReactants>
        <kineticLaw>
          <math xmlns="http://www.w3.org/1998/Math/MathML">
            <apply>
              <times/>
              <ci> k_decay_m111 </ci>
              <ci> m111 </ci>
            </apply>
          </math>
        </kineticLaw>
      </reaction>
      <reaction id="decay_m000" reversible="false">
        <listOfReactants>
          <speciesReference species="m000" stoichiometry="1" constant="true"/>
        </listOfReactants>
        <kineticLaw>
          <math xmlns="http://www.w3.org/1998/Math/MathML">
            <apply>
              <times/>
              <ci> k_decay_m000 </ci>
              <ci> m000 </ci>
            </apply>
          </math>
        </kineticLaw>
      </reaction>
      <reaction id="decay_m0" reversible="false">
        <listOfReactants>
          <speciesReference species="m0" stoichiometry="1" constant="true"/>
        </listOfReactants>
        <kineticLaw>
          <math xmlns="http://www.w3.org/1998/Math/MathML">
            <apply>
              <times/>
              <ci> k_decay_m0 </ci>
              <ci> m0 </ci>
            </apply>
          </math>
        </kineticLaw>
      </reaction>
      <reaction id="decay_m11" reversible="false">
        <listOfReactants>
          <speciesReference species="m11" stoichiometry="1" constant="true"/>
        </listOfReactants>
        <kineticLaw>
          <math xmlns="http://www.w3.org/1998/Math/MathML">
            <apply>
              <times/>
              <ci> k_decay_m11 </ci>
              <ci> m11 </ci>
            </apply>
          </math>
        </kineticLaw>
      </reaction>
      <reaction id="decay_m011" reversible="false">
        <listOfReactants>
          <speciesReference species="m011" stoichiometry="1" constant="true"/>
        </listOfReactants>
        <kineticLaw>
          <math xmlns="http://www.w3.org/1998/Math/MathML">
            <apply>
              <times/>
              <ci> k_decay_m011 </ci>
              <ci> m011 </ci>
            </apply>
          </math>
        </kineticLaw>
      </reaction>
      <reaction id="decay_m00" reversible="false">
        <listOfReactants>
          <speciesReference species="m00" stoichiometry="1" constant="true"/>
        </listOfReactants>
        <kineticLaw>
          <math xmlns="http://www.w3.org/1998/Math/MathML">
            <apply>
              <times/>
              <ci> k_decay_m00 </ci>
              <ci> m00 </ci>
            </apply>
          </math>
        </kineticLaw>
      </reaction>
    </listOfReactions>
  </model>
</sbml>
