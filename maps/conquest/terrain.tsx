<?xml version='1.0' encoding='UTF-8'?>
<tileset version="1.8" name="terrain" tilewidth="48" tileheight="48" tilecount="48" columns="8">
 <tileoffset x="-8" y="0" />
 <image source="terrain.png" width="384" height="288" />
 <tile id="0" type="grass" />
 <tile id="1" type="grass" />
 <tile id="2" type="grass" />
 <tile id="3" type="grass" />
 <tile id="4" type="steppe" />
 <tile id="5" type="steppe" />
 <tile id="6" type="steppe" />
 <tile id="7" type="steppe" />
 <tile id="8" type="sand" />
 <tile id="9" type="sand" />
 <tile id="10" type="sand" />
 <tile id="11" type="sand" />
 <tile id="12" type="road" />
 <tile id="13" type="road" />
 <tile id="14" type="road" />
 <tile id="15" type="road" />
 <tile id="16" type="paving" />
 <tile id="17" type="hills">
  <properties>
   <property name="cost" type="int" value="2" />
  </properties>
 </tile>
 <tile id="18" type="hills">
  <properties>
   <property name="cost" type="int" value="2" />
  </properties>
 </tile>
 <tile id="19" type="hills">
  <properties>
   <property name="cost" type="int" value="2" />
  </properties>
 </tile>
 <tile id="20" type="hills">
  <properties>
   <property name="cost" type="int" value="2" />
  </properties>
 </tile>
 <tile id="21" type="forest">
  <properties>
   <property name="cost" type="int" value="2" />
  </properties>
 </tile>
 <tile id="22" type="forest">
  <properties>
   <property name="cost" type="int" value="2" />
  </properties>
 </tile>
 <tile id="23" type="forest">
  <properties>
   <property name="cost" type="int" value="2" />
  </properties>
 </tile>
 <tile id="24" type="forest">
  <properties>
   <property name="cost" type="int" value="2" />
  </properties>
 </tile>
 <tile id="25" type="pines">
  <properties>
   <property name="cost" type="int" value="2" />
  </properties>
 </tile>
 <tile id="26" type="pines">
  <properties>
   <property name="cost" type="int" value="2" />
  </properties>
 </tile>
 <tile id="27" type="pines">
  <properties>
   <property name="cost" type="int" value="2" />
  </properties>
 </tile>
 <tile id="28" type="pines">
  <properties>
   <property name="cost" type="int" value="2" />
  </properties>
 </tile>
 <tile id="29" type="mountain">
  <properties>
   <property name="solid" type="bool" value="true" />
  </properties>
 </tile>
 <tile id="30" type="mountain">
  <properties>
   <property name="solid" type="bool" value="true" />
  </properties>
 </tile>
 <tile id="31" type="mountain">
  <properties>
   <property name="solid" type="bool" value="true" />
  </properties>
 </tile>
 <tile id="32" type="mountain">
  <properties>
   <property name="solid" type="bool" value="true" />
  </properties>
 </tile>
 <tile id="33" type="peak">
  <properties>
   <property name="solid" type="bool" value="true" />
  </properties>
 </tile>
 <tile id="34" type="peak">
  <properties>
   <property name="solid" type="bool" value="true" />
  </properties>
 </tile>
 <tile id="35" type="peak">
  <properties>
   <property name="solid" type="bool" value="true" />
  </properties>
 </tile>
 <tile id="36" type="peak">
  <properties>
   <property name="solid" type="bool" value="true" />
  </properties>
 </tile>
 <tile id="37" type="water">
  <properties>
   <property name="solid" type="bool" value="true" />
   <property name="transparent" type="bool" value="true" />
  </properties>
 </tile>
 <tile id="38" type="water">
  <properties>
   <property name="solid" type="bool" value="true" />
   <property name="transparent" type="bool" value="true" />
  </properties>
 </tile>
 <tile id="39" type="water">
  <properties>
   <property name="solid" type="bool" value="true" />
   <property name="transparent" type="bool" value="true" />
  </properties>
 </tile>
 <tile id="40" type="water">
  <properties>
   <property name="solid" type="bool" value="true" />
   <property name="transparent" type="bool" value="true" />
  </properties>
 </tile>
 <tile id="41" type="sea">
  <properties>
   <property name="solid" type="bool" value="true" />
   <property name="transparent" type="bool" value="true" />
  </properties>
 </tile>
 <tile id="42" type="sea">
  <properties>
   <property name="solid" type="bool" value="true" />
   <property name="transparent" type="bool" value="true" />
  </properties>
 </tile>
 <tile id="43" type="sea">
  <properties>
   <property name="solid" type="bool" value="true" />
   <property name="transparent" type="bool" value="true" />
  </properties>
 </tile>
 <tile id="44" type="sea">
  <properties>
   <property name="solid" type="bool" value="true" />
   <property name="transparent" type="bool" value="true" />
  </properties>
 </tile>
</tileset>
